import { kernels } from '../../../built/kernels/algebra.js';
import type { Workspace } from '../../compute/workspace.js';
import { breathe, type Run } from '../../core/run.js';
import { triangleSize } from './gaussians.js';

/** Float32 sums leave errors of about this share of the diagonal, so a smaller pivot is noise. */
const SMALLEST_RIDGE = 1e-6;

/** The lower factor of a symmetric matrix. One that is singular, or nearly, gets the smallest ridge that mends it. */
async function factorise(space: Workspace, square: Float64Array, size: number, run: Run): Promise<Float64Array> {
  const lower = space.reserve(Float64Array, triangleSize(size));
  for (let ridge = 0; ridge < 100; ridge = 10 * (ridge || SMALLEST_RIDGE)) {
    let isSound = true;
    for (let row = 0; isSound && row < size; row++) {
      const [line, diagonal] = [triangleSize(row), square[row * size + row]];
      lower.set(square.subarray(row * size, row * size + row), line);
      lower[line + row] = diagonal > 0 ? diagonal * (1 + ridge) : 1;
      isSound = space.call(kernels, 'factorLine', lower, row) > SMALLEST_RIDGE;
      await breathe(run);
    }
    if (isSound) return lower;
  }
  throw new Error('A matrix of products is not finite.');
}

/** Solves `square · solution = target`, for a symmetric matrix with no negative eigenvalue. */
export async function solveSymmetric(
  space: Workspace,
  square: Float64Array,
  target: Float64Array,
  run: Run,
): Promise<Float64Array> {
  const free = space.mark();
  const values = space.copy(target);
  space.call(kernels, 'solveFactored', await factorise(space, square, target.length, run), target.length, values);
  const solution = values.slice();
  free();
  return solution;
}

/** The lower triangle W, line after line, that gives W x the identity as its covariance. */
export async function whitener(space: Workspace, covariance: Float64Array, run: Run): Promise<Float32Array> {
  const free = space.mark();
  const size = Math.sqrt(covariance.length);
  const lower = await factorise(space, covariance, size, run);
  const inverse = space.zeros(Float64Array, lower.length);
  for (let row = 0; row < size; row++) {
    space.call(kernels, 'invertLine', lower, row, inverse);
    await breathe(run);
  }
  const narrowed = new Float32Array(inverse);
  free();
  return narrowed;
}
