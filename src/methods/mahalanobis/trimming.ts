import { parallel } from '../../compute/parallel.js';
import type { Workspace } from '../../compute/workspace.js';
import type { Matrix } from '../../core/matrix.js';
import { selectRank } from '../../core/quantiles.js';
import type { Run } from '../../core/run.js';
import { whitener } from '../linear-algebra/factorisations.js';
import { loadGaussians, paddedRows } from '../linear-algebra/gaussians.js';
import { spread } from '../linear-algebra/moments.js';
import type { MahalanobisModel } from './score.js';

const MOST_STEPS = 30;
/** The fit has settled when no more than this share of the rows changes sides. */
const SETTLED = 1e-4;

/** Refits a Gaussian to its nearest rows until they stay the same: the concentration steps of FastMCD. */
export async function trimmedGaussian(
  space: Workspace,
  x: Matrix,
  trim: number,
  run: Run,
): Promise<Pick<MahalanobisModel, 'mean' | 'whitener' | 'threshold'>> {
  const { rows, cols } = x;
  const whole = await spread(space, x, {}, run);
  let fitted = { mean: new Float32Array(whole.mean), whitener: whitener(whole.covariance) };
  if (trim === 0) return fitted;
  const weights = space.reserve(Float32Array, rows).fill(1);
  const squares = space.reserve(Float32Array, paddedRows(rows));
  for (let step = 1; ; step++) {
    const free = space.mark();
    const gaussian = loadGaussians(space, { cols, means: fitted.mean, whiteners: fitted.whitener });
    await parallel(gaussian.distances(x.values, rows, squares), run);
    free();
    const limit = selectRank(squares.slice(0, rows), rows - Math.floor(trim * rows) - 1);
    if (keepWithin(limit, squares, weights) <= SETTLED * rows || step === MOST_STEPS) {
      return { ...fitted, threshold: Math.sqrt(limit) };
    }
    const { mean, covariance } = await spread(space, x, { weights, centre: fitted.mean }, run);
    for (let col = 0; col < cols; col++) {
      // A rare flag can be constant among the kept rows. Its spread over all rows says how odd the other value is.
      const at = col * (cols + 1);
      if (isConstant(x, col, weights)) covariance[at] = whole.covariance[at];
    }
    fitted = { mean: new Float32Array(mean), whitener: whitener(covariance) };
    run.onProgress?.({ stage: 'Trimming', done: step, total: MOST_STEPS });
  }
}

/** Gives weight 1 to the rows within the limit and 0 to the rest, and returns how many changed. */
function keepWithin(limit: number, squares: Float32Array, weights: Float32Array): number {
  let changed = 0;
  for (let row = 0; row < weights.length; row++) {
    const weight = Number(squares[row] <= limit);
    changed += Math.abs(weight - weights[row]);
    weights[row] = weight;
  }
  return changed;
}

function isConstant({ values, rows, cols }: Matrix, col: number, weights: Float32Array): boolean {
  const first = values[weights.indexOf(1) * cols + col];
  for (let row = 0; row < rows; row++) if (weights[row] && values[row * cols + col] !== first) return false;
  return true;
}
