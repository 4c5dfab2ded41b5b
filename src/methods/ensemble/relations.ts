import type { Workspace } from '../../compute/workspace.js';
import type { Matrix } from '../../core/matrix.js';
import type { Run } from '../../core/run.js';
import { type Gaussians, triangleSize } from '../linear-algebra/gaussians.js';
import { spread } from '../linear-algebra/moments.js';
import { trimmedGaussian } from '../mahalanobis/trimming.js';

/** No one share suits every file: too little lets frauds mask each other, too much drops whole genuine groups. */
const TRIMS = [0.2, 0.1, 0.05];
const MOST_STEPS = 6;
/** About the rounding of the sums. Any more would blur the exact relations that nearly all rows obey. */
const SMALLEST_RIDGE = 1e-6;
const TIE_ROWS = 1024;

/** Flags, counts and files with few rows for their columns obey exact relations by chance, which these discount. */
export async function ridgesFor(space: Workspace, x: Matrix, run: Run): Promise<Float64Array> {
  const { covariance: variances } = await spread(space, x, { diagonal: true }, run);
  const forFewRows = Math.min(1, x.cols / x.rows) ** 3;
  return variances.map((variance, col) => variance * (SMALLEST_RIDGE + forFewRows + tieChance(x, col) ** 2));
}

/** A trimmed Gaussian for each share, each started from the nearest rows of the one before, so that frauds come in last. */
export async function fitRelations(space: Workspace, x: Matrix, ridges: Float64Array, remoteness: Float32Array, run: Run): Promise<Gaussians> {
  const { cols } = x;
  const means = new Float32Array(TRIMS.length * cols);
  const whiteners = new Float32Array(TRIMS.length * triangleSize(cols));
  let ranking = remoteness;
  for (const [fit, trim] of TRIMS.entries()) {
    const trimming = { trim, mostSteps: MOST_STEPS, ridge: (col: number) => ridges[col] };
    const { mean, whitener, squares } = await trimmedGaussian(space, x, ranking, trimming, run);
    ranking = squares;
    means.set(mean, fit * mean.length);
    whiteners.set(whitener, fit * whitener.length);
  }
  return { cols, means, whiteners };
}

/** The chance that two different rows hold the same value in a column. */
function tieChance({ values, rows, cols }: Matrix, col: number): number {
  const count = Math.min(rows, TIE_ROWS);
  const sorted = new Float32Array(count).map((_, at) => values[Math.floor((at * rows) / count) * cols + col]).sort();
  let pairs = 0;
  for (let at = 1, equalBefore = 0; at < count; at++) {
    equalBefore = sorted[at] === sorted[at - 1] ? equalBefore + 1 : 0;
    pairs += equalBefore;
  }
  return (2 * pairs) / (count * (count - 1));
}
