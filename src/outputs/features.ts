import type * as z from 'zod';
import { InputError } from '../core/errors.js';
import { parseOptions } from '../core/options.js';
import type { TableInput } from '../table/source.js';
import { writeRendered } from '../table/write.js';
import { exportFeatures, type FeatureExport, type FeaturesOptions } from '../workflows/features.js';
import { filesOf, type OutputOptions, writeOutput } from './output.js';
import { FORMATS, formatOptions } from './table-format.js';

/** Writes every row's history features to `out`. */
export async function features(
  input: TableInput,
  { out, format: given, ...options }: FeaturesOptions & OutputOptions & z.input<typeof formatOptions>,
): Promise<FeatureExport> {
  const { format } = parseOptions(formatOptions, { format: given }, 'features');
  if (out === undefined) throw new InputError('features: option "out" is required.', 'Name the folder to write to.');
  const names = FORMATS.map((each) => `features.${each}`);
  const output = { command: 'features', files: filesOf(input), options: { ...options, format }, names };
  const name = `features.${format}`;
  return writeOutput(out, output, (pathOf) =>
    exportFeatures(input, { ...options, out }, name, (rows, types) => writeRendered(pathOf(name), rows, types)),
  );
}
