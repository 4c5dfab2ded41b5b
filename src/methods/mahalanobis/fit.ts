import * as z from 'zod';
import { withWorkspace } from '../../compute/parallel.js';
import type { Matrix } from '../../core/matrix.js';
import { loadMatrix } from '../checks.js';
import { spread } from '../linear-algebra/moments.js';
import { defineMethod } from '../method.js';
import type { MahalanobisModel } from './score.js';
import { gaussianOf, trimmedGaussian } from './trimming.js';

const MOST_STEPS = 30;

export const mahalanobis = defineMethod({
  kind: 'mahalanobis',
  summary: 'Rows far from the bulk, allowing for how columns move together',
  needsLabels: false,
  options: z.strictObject({
    trim: z.number().min(0).max(0.5).default(0.1).describe('Share of the rows, the farthest, left out of the fit'),
  }),
  async fit({ x }, { trim }, context): Promise<MahalanobisModel> {
    return withWorkspace(async (space) => {
      const loaded = { ...x, values: loadMatrix(space, x) };
      const whole = await spread(space, loaded, {}, context);
      if (trim === 0) return { kind: 'mahalanobis', cols: x.cols, ...(await gaussianOf(space, whole, context)) };
      // A rare flag can be constant among the kept rows. Its spread over all rows says how odd the other value is.
      const ridge = (col: number, kept: Float32Array): number =>
        isConstant(x, col, kept) ? whole.covariance[col * (x.cols + 1)] : 0;
      const trimming = { trim, mostSteps: MOST_STEPS, ridge };
      const everyRow = new Float32Array(x.rows);
      const { mean, whitener, limit } = await trimmedGaussian(space, loaded, everyRow, trimming, context);
      return { kind: 'mahalanobis', cols: x.cols, mean, whitener, threshold: Math.sqrt(limit) };
    });
  },
});

function isConstant({ values, rows, cols }: Matrix, col: number, kept: Float32Array): boolean {
  const first = values[kept.indexOf(1) * cols + col];
  for (let row = 0; row < rows; row++) if (kept[row] && values[row * cols + col] !== first) return false;
  return true;
}
