import * as z from 'zod';

export const FORMATS = ['csv', 'csv.gz', 'jsonl', 'parquet'] as const;

export const formatOptions = z.strictObject({
  format: z
    .enum(FORMATS)
    .default('csv')
    .describe(`Format of the rows that are written: ${FORMATS.join(', ')}`),
});
