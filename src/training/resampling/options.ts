import * as z from 'zod';
import { seedOption, shareOption } from '../../core/options.js';

export const resampleOptions = z.strictObject({
  kind: z
    .enum(['under', 'over', 'smote'])
    .describe(
      'under drops rows of the larger class; over repeats rows of the smaller; smote makes new ones between them',
    ),
  ratio: shareOption.optional().describe('Rows of the smaller class for each of the larger, afterwards (default: 1)'),
  count: z.int().min(1).optional().describe('Rows of the resampled class afterwards, in place of a ratio'),
  confidence: shareOption
    .optional()
    .describe('With under: keep a sample large enough for this confidence (default: 95%)'),
  margin: shareOption
    .optional()
    .describe('With under: keep a sample large enough for this margin of error (default: 1%)'),
  k: z.int().min(1).max(1000).default(5).describe('With smote: nearest neighbours among which a partner is drawn'),
  seed: seedOption,
});

export type ResampleOptions = z.output<typeof resampleOptions>;
