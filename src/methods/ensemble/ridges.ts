import type { Matrix } from '../../core/matrix.js';

/** About the rounding of the sums. Any more would blur the exact relations that nearly all rows obey. */
const SMALLEST_RIDGE = 1e-6;
const TIE_ROWS = 1024;
/** Of the squared correlation, past which one column merely repeats another. */
const REPEATS = 0.999;

/** Flags, counts and files with few rows for their columns obey exact relations by chance, which these discount. */
export function chanceRidges(x: Matrix, covariance: Float64Array): Float64Array {
  const forFewRows = Math.min(1, x.cols / x.rows) ** 3;
  return new Float64Array(x.cols).map(
    (_, col) => covariance[col * (x.cols + 1)] * (SMALLEST_RIDGE + forFewRows + tieChance(x, col) ** 2),
  );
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

/**
 * Exports often hold a column that repeats another in most rows, as an amount does its converted amount. The rest are
 * no stranger than their number, so such a column gets the variance by which the two differ over all rows.
 */
export function repeatRidges(kept: Float64Array, whole: Float64Array, cols: number): Float64Array {
  const shared = (covariance: Float64Array, a: number, b: number): number =>
    covariance[a * cols + b] ** 2 / (covariance[a * (cols + 1)] * covariance[b * (cols + 1)]);
  return new Float64Array(cols).map((_, col) => {
    for (let earlier = 0; earlier < col; earlier++) {
      if (shared(kept, earlier, col) > REPEATS) {
        return whole[col * (cols + 1)] * Math.max(0, 1 - shared(whole, earlier, col));
      }
    }
    return 0;
  });
}
