import { writeFile } from 'node:fs/promises';
import type * as z from 'zod';
import { InputError } from '../core/errors.js';
import { parseOptions } from '../core/options.js';
import { splitRun } from '../core/run.js';
import type { TableInput } from '../table/source.js';
import { writeTable } from '../table/write.js';
import { exportFeatures, type FeatureExport, type FeaturesOptions } from '../workflows/features.js';
import { filesOf, type OutputOptions, toJson, writeOutput } from './output.js';
import { FORMATS, formatOptions } from './table-format.js';

/** Writes every row's history features to `out`. */
export async function features(
  input: TableInput,
  { out, format: given, ...options }: FeaturesOptions & OutputOptions & z.input<typeof formatOptions>,
): Promise<FeatureExport> {
  const { format } = parseOptions(formatOptions, { format: given }, 'features');
  if (out === undefined) throw new InputError('features: option "out" is required.', 'Name the folder to write to.');
  const { executor, ...config } = splitRun(options)[1];
  const output = {
    command: 'features',
    names: [...FORMATS.map((each) => `features.${each}`), 'result.json'],
    inputs: filesOf([config.history ?? [], config.chargebacks, config.model].flat()),
    config: { files: filesOf(input), ...config, format },
  };
  return writeOutput(out, output, async (pathOf) => {
    const result = await exportFeatures(input, { ...options, out }, (chunks, types) =>
      writeTable(pathOf(`features.${format}`), chunks, types),
    );
    await writeFile(pathOf('result.json'), toJson(result));
    return result;
  });
}
