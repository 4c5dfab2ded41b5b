import { quantiles } from '../../core/quantiles.js';

/** Returns a function that pulls far outliers in to the edge, lest a few squeeze all the other dots into a corner. */
export function reinFor(values: readonly number[]): (value: number) => number {
  const [low, high] = quantiles(values, [0.005, 0.995]);
  const slack = (high - low) / 4 || Infinity;
  return (value) => Math.max(low - slack, Math.min(high + slack, value));
}
