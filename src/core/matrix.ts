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
    values: toFloat32(values as ArrayLike<number>),
    rows,
    cols,
  };
}

/** A typed array would take null for 0. */
const orMissing = (value: number | null): number => value ?? Number.NaN;

function toFloat32(values: ArrayLike<number>): Float32Array {
  if (values instanceof Float32Array) return values;
  return Float32Array.from(Array.isArray(values) && values.includes(null) ? values.map(orMissing) : values);
}

function fromRows(rows: readonly ArrayLike<number>[]): Matrix {
  if (!Array.isArray(rows) || typeof rows[0] === 'number') {
    throw new InputError('A matrix needs its shape.', 'Call matrix(values, rows, cols), or give a list of rows.');
  }
  const cols = rows[0]?.length ?? 0;
  const values = new Float32Array(rows.length * cols);
  for (const [index, row] of rows.entries()) {
    if (row?.length !== cols) {
      throw new InputError(
        `Row ${index} of the matrix is not a list of ${cols} numbers like the first.`,
        'Give rows of one length, or call matrix(values, rows, cols).',
      );
    }
    for (let col = 0; col < cols; col++) values[index * cols + col] = orMissing(row[col]);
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
