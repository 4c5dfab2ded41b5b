import { InputError } from '../../core/errors.js';

/** Refuses sums of squares that went past the range of float32. */
export function requireNoOverflow(sums: Float64Array | readonly number[]): void {
  for (let at = 0; at < sums.length; at++) {
    if (Number.isFinite(sums[at])) continue;
    throw new InputError(
      'The matrix holds values too large to square (about 1e18 or more).',
      'Scale the columns first, with --scale standard.',
    );
  }
}
