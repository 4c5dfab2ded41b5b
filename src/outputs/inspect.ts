import { writeFile } from 'node:fs/promises';
import type { TableInput } from '../table/source.js';
import type { Inspection } from '../workflows/inspect/inspection.js';
import { type InspectOptions, inspect as runInspect } from '../workflows/inspect.js';
import { filesOf, type OutputOptions, writeOutput } from './output.js';
import { inspectReport } from './report/inspect.js';

/** Describes a file, several files or an array of objects. With `out`, writes its files. */
export async function inspect(
  input: TableInput,
  { out, ...options }: InspectOptions & OutputOptions = {},
): Promise<Inspection> {
  if (out === undefined) return runInspect(input, options);
  const output = { command: 'inspect', files: filesOf(input), options, names: ['report.html'] };
  return writeOutput(out, output, async (pathOf) => {
    const inspection = await runInspect(input, options);
    await writeFile(pathOf('report.html'), inspectReport(inspection));
    return inspection;
  });
}
