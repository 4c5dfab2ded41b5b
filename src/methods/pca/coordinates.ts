import type { Matrix } from '../../core/matrix.js';
import type { PcaResult } from './pca.js';

/** Where other rows lie along one principal axis. All are at 0 on an axis that was not kept. */
export function coordinatesAlong(
  { components, mean }: PcaResult,
  axis: number,
  { values, rows, cols }: Matrix,
): Float64Array {
  const direction = components.values.subarray(axis * cols, (axis + 1) * cols);
  return Float64Array.from({ length: rows }, (_, row) =>
    direction.reduce((along, weight, col) => along + weight * (values[row * cols + col] - mean[col]), 0),
  );
}
