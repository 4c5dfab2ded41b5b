import { parallel } from '../../compute/parallel.js';
import type { Workspace } from '../../compute/workspace.js';
import type { Matrix } from '../../core/matrix.js';
import { selectRank } from '../../core/quantiles.js';
import type { Run } from '../../core/run.js';
import { whitener } from '../linear-algebra/cholesky.js';
import { loadGaussians, paddedRows } from '../linear-algebra/gaussians.js';
import { type Spread, spread } from '../linear-algebra/moments.js';

interface Gaussian {
  readonly mean: Float32Array;
  readonly whitener: Float32Array;
}

interface TrimmedGaussian extends Gaussian {
  readonly covariance: Float64Array;
  /** Every row's squared distance, and the largest of them that is kept. */
  readonly squares: Float32Array;
  readonly limit: number;
}

interface Trimming {
  /** The share of the rows to leave out. */
  readonly trim: number;
  readonly mostSteps: number;
  /** What to add to a column's variance, given which rows are kept (1) and which are not (0). */
  ridge(col: number, kept: Float32Array): number;
}

/** The fit has settled when no more than this share of the rows changes sides. */
const SETTLED = 1e-4;

export async function gaussianOf(space: Workspace, { mean, covariance }: Spread, run: Run): Promise<Gaussian> {
  return { mean: new Float32Array(mean), whitener: await whitener(space, covariance, run) };
}

async function squaredDistances(space: Workspace, x: Matrix, gaussian: Gaussian, run: Run): Promise<Float32Array> {
  const free = space.mark();
  const squares = space.reserve(Float32Array, paddedRows(x.rows));
  const loaded = loadGaussians(space, { cols: x.cols, means: gaussian.mean, whiteners: gaussian.whitener });
  await parallel(loaded.distances(x.values, x.rows, squares), run);
  const result = squares.slice(0, x.rows);
  free();
  return result;
}

/**
 * Fits a Gaussian to the rows with the lowest `start`, then to its own nearest rows until they stay the same: the
 * concentration steps of FastMCD.
 */
export async function trimmedGaussian(
  space: Workspace,
  x: Matrix,
  start: Float32Array,
  { trim, mostSteps, ridge }: Trimming,
  run: Run,
): Promise<TrimmedGaussian> {
  const free = space.mark();
  const kept = space.zeros(Float32Array, x.rows);
  keepNearest(start, trim, kept);
  for (let step = 1; ; step++) {
    const found = await spread(space, x, { weights: kept }, run);
    for (let col = 0; col < x.cols; col++) found.covariance[col * (x.cols + 1)] += ridge(col, kept);
    const gaussian = await gaussianOf(space, found, run);
    const squares = await squaredDistances(space, x, gaussian, run);
    const { limit, changed } = keepNearest(squares, trim, kept);
    run.onProgress?.({ stage: 'Trimming', done: step, total: mostSteps });
    if (changed <= SETTLED * x.rows || step === mostSteps) {
      free();
      return { ...gaussian, covariance: found.covariance, limit, squares };
    }
  }
}

function keepNearest(distances: Float32Array, trim: number, kept: Float32Array): { limit: number; changed: number } {
  const limit = selectRank(distances.slice(), kept.length - Math.floor(trim * kept.length) - 1);
  let changed = 0;
  for (let row = 0; row < kept.length; row++) {
    const isKept = Number(distances[row] <= limit);
    changed += Math.abs(isKept - kept[row]);
    kept[row] = isKept;
  }
  return { limit, changed };
}
