import { createWriteStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { waivesAlerts } from '../decisions/policy.js';
import type { Alert } from '../engine/decide.js';
import { serializeModel } from '../model/model-file.js';
import type { RowFinder } from '../table/find-rows.js';
import type { Source, TableInput } from '../table/source.js';
import { type Detection, summaryOf } from '../workflows/detect/detection.js';
import { type DetectOptions, detect as runDetect } from '../workflows/detect.js';
import { caseMembers, writeCases } from './cases.js';
import type { PathOf } from './folder.js';
import { filesOf, type OutputOptions, PRIVATE, writeOutput } from './output.js';
import { detectReport } from './report/detect.js';
import {
  type AlertFile,
  alertCells,
  alertLines,
  alertsHeader,
  SCORE_FILES,
  SCORES_HEADER,
  scoreLines,
} from './scored-rows.js';

export const DETECT_FILES = ['report.html', ...SCORE_FILES, 'model.fraudlens'];
const ALERTS_AT_ONCE = 512;
/** Lines are made while earlier ones are written. */
const BYTES_AHEAD = 2 ** 22;

/** Finds the transactions to check in a file, several files or an array of objects. With `out`, writes its files. */
export async function detect(
  input: TableInput,
  { out, ...options }: DetectOptions & OutputOptions = {},
): Promise<Detection> {
  if (out === undefined) return runDetect(input, options);
  const output = { command: 'detect', files: filesOf(input), options, names: DETECT_FILES, summaryOf };
  return writeOutput(out, output, (pathOf) =>
    runDetect(input, options, (detection, source, finder) =>
      writeDetection(detection, source, pathOf, { showCards: options.showCards, finder }),
    ),
  );
}

export async function writeDetection(
  detection: Detection,
  source: Source,
  pathOf: PathOf,
  { showCards, finder }: { showCards?: boolean; finder?: RowFinder } = {},
): Promise<void> {
  const { model, alerts, waived } = detection;
  async function* allScoreLines(): AsyncIterable<string | Uint8Array> {
    yield SCORES_HEADER;
    yield* scoreLines(detection);
  }
  const { names, cellsOf } = alertCells(model, source);
  const scores = createWriteStream(pathOf('scores.csv'), { highWaterMark: BYTES_AHEAD });
  const [cells] = await Promise.all([cellsOf(alerts), pipeline(allScoreLines(), scores)]);
  function* linesOf(file: AlertFile, some: readonly Alert[], rows: typeof cells): Iterable<string> {
    yield alertsHeader(model, file, names);
    for (let from = 0, to = ALERTS_AT_ONCE; from < some.length; from = to, to += ALERTS_AT_ONCE) {
      yield alertLines(model, some.slice(from, to), rows.slice(from, to), names, showCards).join('');
    }
  }
  await writeFile(pathOf('alerts.csv'), linesOf('alerts.csv', alerts, cells), PRIVATE);
  if (waivesAlerts(model.policy)) {
    await writeFile(pathOf('waived.csv'), linesOf('waived.csv', waived, await cellsOf(waived)), PRIVATE);
  }
  const members = caseMembers(model, source, alerts, cells, showCards);
  const cases = await writeCases(pathOf('cases.csv'), model, source, members, {}, finder);
  await writeFile(pathOf('model.fraudlens'), await serializeModel(model), PRIVATE);
  await writeFile(pathOf('report.html'), detectReport(detection, { names, rows: cells }, cases), PRIVATE);
}
