import { writeFile } from 'node:fs/promises';
import { serializeModel } from '../model/model-file.js';
import type { Source, TableInput } from '../table/source.js';
import { type Detection, PARTS, summaryOf } from '../workflows/detect/detection.js';
import { type DetectOptions, detect as runDetect } from '../workflows/detect.js';
import type { PathOf } from './folder.js';
import { filesOf, type OutputOptions, PRIVATE, writeOutput } from './output.js';
import { detectReport } from './report/detect.js';
import { alertLines, alertsHeader, SCORES_HEADER, scoreLines } from './scored-rows.js';

/** Finds the transactions to check in a file, several files or an array of objects. With `out`, writes its files. */
export async function detect(
  input: TableInput,
  { out, ...options }: DetectOptions & OutputOptions = {},
): Promise<Detection> {
  if (out === undefined) return runDetect(input, options);
  const names = ['alerts.csv', 'scores.csv', 'model.fraudlens', 'report.html'];
  const output = { command: 'detect', files: filesOf(input), options, names, summaryOf };
  return writeOutput(out, output, (pathOf) =>
    runDetect(input, options, (detection, source) => write(detection, source, pathOf)),
  );
}

async function write(detection: Detection, source: Source, pathOf: PathOf): Promise<void> {
  const { model, alerts, scores, isAlert, parts } = detection;
  function* allScoreLines(): Generator<string | Uint8Array> {
    yield SCORES_HEADER;
    yield* scoreLines(scores, isAlert, (row) => PARTS[parts[row]]);
  }
  const [cells] = await Promise.all([
    source.cells(alerts.map(({ row }) => row - 1)),
    writeFile(pathOf('scores.csv'), allScoreLines()),
  ]);
  await writeFile(
    pathOf('alerts.csv'),
    [alertsHeader(model, source.names), ...alertLines(model, alerts, cells)],
    PRIVATE,
  );
  await writeFile(pathOf('model.fraudlens'), await serializeModel(model), PRIVATE);
  await writeFile(pathOf('report.html'), detectReport(detection, { names: source.names, rows: cells }), PRIVATE);
}
