import * as z from 'zod';
import { withWorkspace } from '../../compute/parallel.js';
import { loadMatrix } from '../checks.js';
import { defineMethod } from '../method.js';
import type { MahalanobisModel } from './score.js';
import { trimmedGaussian } from './trimming.js';

export const mahalanobis = defineMethod({
  kind: 'mahalanobis',
  summary: 'Rows far from the bulk, allowing for how columns move together',
  needsLabels: false,
  options: z.strictObject({
    trim: z.number().min(0).max(0.5).default(0.1).describe('Share of the rows, the farthest, left out of the fit'),
  }),
  async fit({ x }, { trim }, context): Promise<MahalanobisModel> {
    const fitted = await withWorkspace((space) =>
      trimmedGaussian(space, { ...x, values: loadMatrix(space, x) }, trim, context),
    );
    return { kind: 'mahalanobis', cols: x.cols, ...fitted };
  },
});
