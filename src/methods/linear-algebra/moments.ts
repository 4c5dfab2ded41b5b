import { kernels } from '../../../built/kernels/algebra.js';
import { parallel } from '../../compute/parallel.js';
import type { Workspace } from '../../compute/workspace.js';
import { InputError } from '../../core/errors.js';
import type { Matrix } from '../../core/matrix.js';
import type { Run } from '../../core/run.js';
import { requireNoOverflow } from './overflow.js';
import { paddedToFour } from './panels.js';

export interface MomentOptions {
  /** One for each row, in the workspace, none negative. A row of weight 0 costs nothing. */
  readonly weights?: Float32Array;
  /** Taken from every row first. The origin, if not given. */
  readonly centre?: Float32Array;
  /** Whether to find only each column's product with itself. */
  readonly diagonal?: boolean;
}

export interface Moments {
  /** The sum of w. */
  readonly weight: number;
  /** The sum of w x. */
  readonly sums: Float64Array;
  /** The sum of w x x': `cols` by `cols`, or `cols` values if `diagonal`. */
  readonly products: Float64Array;
}

export interface Spread {
  readonly weight: number;
  readonly mean: Float64Array;
  /** Divided by `weight`: `cols` by `cols`, or `cols` variances if `diagonal`. */
  readonly covariance: Float64Array;
}

/** As in the kernel. */
const BLOCK_ROWS = 128;
const PRODUCTS_A_SLICE = 2 ** 24;
const MOST_SLICES_AT_ONCE = 64;
const MOST_TOTALS = 2 ** 21;
/** Factorising it takes time that grows with the cube of the columns: minutes, past this. */
const MOST_COVARIANCE_COLUMNS = 2000;
const CENTRE_ROWS = 256;

/** The weighted Gram matrix of rows that are in the workspace, on every core, to about seven digits. */
export async function moments(space: Workspace, x: Matrix, options: MomentOptions, run: Run): Promise<Moments> {
  const { rows, cols } = x;
  const { weights, diagonal = false } = options;
  const width = paddedToFour(cols);
  const size = width + 4 + (diagonal ? width : width * width);
  const grain = BLOCK_ROWS * Math.min(32, Math.ceil(PRODUCTS_A_SLICE / size / BLOCK_ROWS));
  // Each slice of a wave has totals of its own, which the next wave adds to, so memory does not grow with the rows.
  const slices = Math.min(Math.ceil(rows / grain), MOST_SLICES_AT_ONCE, Math.max(4, Math.floor(MOST_TOTALS / size)));
  const free = space.mark();
  const centre = space.zeros(Float32Array, width);
  centre.set(options.centre ?? []);
  const scratch = space.reserve(Float32Array, space.threads * BLOCK_ROWS * (width + 1) + 4);
  const totals = space.zeros(Float64Array, Math.max(1, slices) * size);
  for (let first = 0; first < rows; first += slices * grain) {
    const wave = { count: Math.min(slices * grain, rows - first), grain };
    const input = [x.values.subarray(first * cols), cols, weights?.subarray(first) ?? 0, centre] as const;
    await parallel(space.step(kernels, 'addMoments', wave, ...input, +diagonal, scratch, grain, totals, size * 8), run);
  }
  const total = totals.slice(0, size);
  for (let slice = 1; slice < slices; slice++) addInto(total, totals.subarray(slice * size));
  free();
  const upper = total.subarray(width + 4);
  const products = diagonal ? upper.slice(0, cols) : mirror(upper, width, cols);
  requireNoOverflow(products);
  return { weight: total[width], sums: total.slice(0, cols), products };
}

function addInto(total: Float64Array, more: Float64Array): void {
  for (let at = 0; at < total.length; at++) total[at] += more[at];
}

function mirror(upper: Float64Array, width: number, cols: number): Float64Array {
  const square = new Float64Array(cols * cols);
  for (let row = 0; row < cols; row++) {
    for (let col = row; col < cols; col++) {
      square[row * cols + col] = square[col * cols + row] = upper[row * width + col];
    }
  }
  return square;
}

/** The weighted mean and covariance. `centre` is a guess at the mean, which keeps large values from costing digits. */
export async function spread(space: Workspace, x: Matrix, options: MomentOptions, run: Run): Promise<Spread> {
  const { cols } = x;
  if (cols > MOST_COVARIANCE_COLUMNS && !options.diagonal) {
    throw new InputError(
      `A full covariance of ${cols} columns is past the limit of ${MOST_COVARIANCE_COLUMNS}.`,
      'Choose fewer columns (--features), or a method that needs none, such as isolation-forest.',
    );
  }
  const centre = options.centre ?? roughMean(x, options.weights);
  const { weight, sums, products } = await moments(space, x, { ...options, centre }, run);
  const shift = sums.map((sum) => sum / weight);
  const covariance = products.map((product, at) => {
    const row = options.diagonal ? at : Math.floor(at / cols);
    const value = product / weight - shift[row] * shift[at % cols];
    return row === at % cols ? Math.max(0, value) : value;
  });
  return { weight, mean: shift.map((offset, col) => centre[col] + offset), covariance };
}

/** The mean of evenly spaced rows, passing over those of no weight. */
function roughMean({ values, rows, cols }: Matrix, weights?: Float32Array): Float32Array {
  const sums = new Float64Array(cols);
  let count = 0;
  for (let row = 0; row < rows; row++) {
    if (weights?.[row] === 0) continue;
    for (let col = 0; col < cols; col++) sums[col] += values[row * cols + col];
    count++;
    row += Math.floor(rows / CENTRE_ROWS);
  }
  return Float32Array.from(sums, (sum) => sum / (count || 1));
}
