import { writeFile } from 'node:fs/promises';
import type * as z from 'zod';
import { parseOptions } from '../core/options.js';
import type { TableInput } from '../table/source.js';
import { writeTable } from '../table/write.js';
import { type ResampleTableOptions, type Resampling, resampleTable as runResample } from '../workflows/resample.js';
import { filesOf, type OutputOptions, writeOutput } from './output.js';
import { resampleReport } from './report/resample.js';
import { FORMATS, formatOptions } from './table-format.js';

/** Resamples a file, several files or an array of objects. With `out`, writes the rows and the result there. */
export async function resampleTable(
  input: TableInput,
  { out, format, ...options }: ResampleTableOptions & OutputOptions & z.input<typeof formatOptions> = {},
): Promise<Resampling> {
  if (out === undefined) return runResample(input, options);
  const name = `resampled.${parseOptions(formatOptions, { format }, 'resample').format}`;
  const names = [...FORMATS.map((each) => `resampled.${each}`), 'report.html'];
  const output = { command: 'resample', files: filesOf(input), options: { format, ...options }, names };
  return writeOutput(out, output, async (pathOf) => {
    const resampling = await runResample(input, options, (chunks, types) => writeTable(pathOf(name), chunks, types));
    await writeFile(pathOf('report.html'), resampleReport(resampling));
    return resampling;
  });
}
