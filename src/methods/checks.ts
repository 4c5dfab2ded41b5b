import { kernels } from '../../built/kernels/checks.js';
import type { Workspace } from '../compute/workspace.js';
import { InputError } from '../core/errors.js';
import type { Matrix } from '../core/matrix.js';

/** Values checked in one go: few enough to be still in the cache from their copy. */
const BLOCK = 16_384;

export function requireMatrix(x: Matrix): void {
  if (!(x?.values instanceof Float32Array) || x.values.length !== x.rows * x.cols) {
    throw new InputError('The rows are not a matrix.', 'Make one with matrix(values, rows, cols) or matrix(arrays).');
  }
}

export function requireRows(x: Matrix, fewest: number, owner: string): void {
  requireMatrix(x);
  if (x.cols === 0) throw new InputError(`${owner} needs at least one column.`);
  if (x.rows < fewest) throw new InputError(`${owner} needs at least ${fewest} rows, and was given ${x.rows}.`);
}

export function requireLabels(y: Uint8Array | undefined, rows: number, owner: string): asserts y is Uint8Array {
  if (!(y instanceof Uint8Array) || y.length !== rows) {
    throw new InputError(`${owner} learns from labels.`, `Give y, a Uint8Array of ${rows} values that are 0 or 1.`);
  }
  let frauds = 0;
  for (let row = 0; row < rows; row++) {
    if (y[row] > 1) throw new InputError(`The label of row ${row} is ${y[row]}.`, 'Use 1 for fraud and 0 for genuine.');
    frauds += y[row];
  }
  if (frauds === 0 || frauds === rows) {
    throw new InputError(`${owner} needs both classes, but ${frauds ? 'every' : 'no'} training row is a fraud.`);
  }
}

interface Allowance {
  readonly allowMissing?: boolean;
  /** The number, in the caller's matrix, of this batch's first row. */
  readonly firstRow?: number;
}

/** Copies a matrix into a workspace, and refuses values that would make a result meaningless. */
export function loadMatrix(
  space: Workspace,
  x: Matrix,
  allowance: Allowance = {},
  loaded: Float32Array = space.reserve(Float32Array, x.values.length),
): Float32Array {
  for (let start = 0; start < loaded.length; start += BLOCK) {
    checkBlock(space, x, start, loaded.subarray(start, start + BLOCK), allowance);
  }
  return loaded;
}

/** The check of `loadMatrix`, for a method that never needs the whole matrix in its workspace. */
export function requireFinite(space: Workspace, x: Matrix, allowance: Allowance = {}): void {
  const free = space.mark();
  const block = space.reserve(Float32Array, BLOCK);
  for (let start = 0; start < x.values.length; start += BLOCK) checkBlock(space, x, start, block, allowance);
  free();
}

function checkBlock(space: Workspace, x: Matrix, start: number, block: Float32Array, allowance: Allowance): void {
  const values = x.values.subarray(start, start + BLOCK);
  block.set(values);
  const found = space.call(kernels, 'firstUnusable', block, values.length, Number(allowance.allowMissing ?? false));
  if (found < 0) return;
  const row = (allowance.firstRow ?? 0) + Math.floor((start + found) / x.cols);
  throw new InputError(
    `The matrix holds ${values[found]} at row ${row}, column ${(start + found) % x.cols} (counted from 0).`,
    'Replace it with a finite number, such as the median of its column.',
  );
}
