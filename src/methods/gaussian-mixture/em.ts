import { parallel } from '../../compute/parallel.js';
import type { Workspace } from '../../compute/workspace.js';
import { sum } from '../../core/arrays.js';
import type { Matrix } from '../../core/matrix.js';
import type { Run } from '../../core/run.js';
import { whitener } from '../linear-algebra/cholesky.js';
import { paddedRows, triangleSize } from '../linear-algebra/gaussians.js';
import { type Spread, spread } from '../linear-algebra/moments.js';
import { type GaussianMixture, loadMixture, type Mixture } from './score.js';

export interface EmOptions {
  readonly covariance: 'full' | 'diagonal';
  readonly maxIterations: number;
  readonly tolerance: number;
  readonly regularisation: number;
}

/** Expectation-maximisation from `start`, on rows that are in the workspace. */
export async function refineMixture(
  space: Workspace,
  x: Matrix,
  start: Mixture,
  options: EmOptions,
  run: Run,
): Promise<GaussianMixture> {
  const free = space.mark();
  const shares = space.reserve(Float32Array, start.weights.length * paddedRows(x.rows));
  const scores = space.reserve(Float64Array, x.rows);
  let mixture = start;
  let lossBefore = Infinity;
  for (let iterations = 0; ; iterations++) {
    const freeMixture = space.mark();
    for (const step of loadMixture(space, mixture).steps(x.values, x.rows, shares, scores)) await parallel(step, run);
    freeMixture();
    const loss = sum(scores) / x.rows;
    if (iterations === options.maxIterations || Math.abs(loss - lossBefore) < options.tolerance) {
      free();
      const parameters = mixture.weights.length - 1 + mixture.means.length + mixture.whiteners.length;
      const bic = 2 * x.rows * loss + parameters * Math.log(x.rows);
      return { kind: 'gaussian-mixture', ...mixture, iterations, bic };
    }
    lossBefore = loss;
    mixture = await mixtureOfShares(space, x, shares, mixture.means, options, run);
    run.onProgress?.({ stage: 'Fitting the mixture', done: iterations + 1, total: options.maxIterations });
  }
}

/** The likeliest mixture, given each component's share of each row and a guess at its mean. */
export async function mixtureOfShares(
  space: Workspace,
  x: Matrix,
  shares: Float32Array,
  centres: Float32Array,
  { covariance, regularisation }: EmOptions,
  run: Run,
): Promise<Mixture> {
  const { cols } = x;
  const diagonal = covariance === 'diagonal';
  const spreads: Spread[] = [];
  for (let component = 0; component < centres.length / cols; component++) {
    const weights = shares.subarray(component * paddedRows(x.rows));
    const centre = centres.subarray(component * cols, (component + 1) * cols);
    spreads.push(await spread(space, x, { weights, centre, diagonal }, run));
  }
  // Too few rows to span the columns would make a spike of density, and the strangest rows would score as the safest.
  const fewestRows = Math.min(diagonal ? 3 : cols + 1, Math.max(...spreads.map(({ weight }) => weight)));
  const kept = spreads.filter(({ weight }) => weight >= fewestRows);
  const total = sum(kept.map(({ weight }) => weight));
  const size = diagonal ? cols : triangleSize(cols);
  const means = new Float32Array(kept.length * cols);
  const whiteners = new Float32Array(kept.length * size);
  for (const [component, { mean, covariance }] of kept.entries()) {
    for (let at = 0; at < covariance.length; at += diagonal ? 1 : cols + 1) covariance[at] += regularisation;
    means.set(mean, component * cols);
    const own = diagonal ? covariance.map((variance) => variance ** -0.5) : await whitener(space, covariance, run);
    whiteners.set(own, component * size);
  }
  return { cols, weights: Float64Array.from(kept, ({ weight }) => weight / total), means, whiteners };
}
