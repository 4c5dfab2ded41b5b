import { writeFile } from 'node:fs/promises';
import { splitRun } from '../core/run.js';
import type { TableInput } from '../table/source.js';
import type { Inspection } from '../workflows/inspect/inspection.js';
import { type InspectOptions, inspect as runInspect } from '../workflows/inspect.js';
import { filesOf, type OutputOptions, toJson, writeOutput } from './output.js';
import { inspectReport } from './report/inspect.js';

/** Describes a file, several files or an array of objects. With `out`, writes its files. */
export async function inspect(
  input: TableInput,
  { out, ...options }: InspectOptions & OutputOptions = {},
): Promise<Inspection> {
  if (out === undefined) return runInspect(input, options);
  const output = {
    command: 'inspect',
    names: ['report.html', 'result.json'],
    inputs: filesOf([options.chargebacks]),
    config: { files: filesOf(input), ...splitRun(options)[1] },
  };
  return writeOutput(out, output, async (pathOf) => {
    const inspection = await runInspect(input, options);
    await writeFile(pathOf('result.json'), toJson(inspection));
    await writeFile(pathOf('report.html'), inspectReport(inspection));
    return inspection;
  });
}
