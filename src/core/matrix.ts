import { InputError } from './errors.js';

/** Row-major float32 values. NaN marks a missing one, which only tree methods accept. */
export interface Matrix {
  readonly values: Float32Array;
  readonly rows: number;
  readonly cols: number;
}

/** Wraps row-major values without copying a Float32Array, or copies an array of rows. */
export function matrix(rows: readonly ArrayLike<number>[]): Matrix;
export function matrix(values: ArrayLike<number>, rows: number, cols: number): Matrix;
export function matrix(values: ArrayLike<number> | readonly ArrayLike<number>[], rows?: number, cols?: number): Matrix {
  if (rows === undefined || cols === undefined) return fromRows(values as readonly ArrayLike<number>[]);
  if (![rows, cols].every((size) => Number.isInteger(size) && size >= 0) || values.length !== rows * cols) {
    throw new InputError(`A matrix of ${rows} rows and ${cols} columns cannot hold ${values.length} values.`);
  }
  return {
    values: values instanceof Float32Array ? values : Float32Array.from(values as ArrayLike<number>),
    rows,
    cols,
  };
}

function fromRows(rows: readonly ArrayLike<number>[]): Matrix {
  const cols = rows[0]?.length ?? 0;
  const values = new Float32Array(rows.length * cols);
  for (const [index, row] of rows.entries()) {
    if (row?.length !== cols) {
      throw new InputError(
        `Row ${index} of the matrix is not a list of ${cols} numbers like the first.`,
        'Give rows of one length, or call matrix(values, rows, cols).',
      );
    }
    values.set(row, index * cols);
  }
  return { values, rows: rows.length, cols };
}

export function takeRows(x: Matrix, rows: ArrayLike<number>): Matrix {
  const { cols, values: source } = x;
  const values = new Float32Array(rows.length * cols);
  for (let index = 0, at = 0; index < rows.length; index++) {
    for (let from = rows[index] * cols, end = from + cols; from < end; from++) values[at++] = source[from];
  }
  return { values, rows: rows.length, cols };
}

/** Rows `from` up to `to`, sharing the memory of `x`. */
export function sliceRows(x: Matrix, from: number, to: number): Matrix {
  return { values: x.values.subarray(from * x.cols, to * x.cols), rows: to - from, cols: x.cols };
}
