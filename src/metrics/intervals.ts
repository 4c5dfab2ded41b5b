import { quantiles } from '../core/quantiles.js';
import { Random } from '../core/random.js';
import type { Truth } from './outcomes.js';
import { precisionArea, type RankingCurve } from './ranking.js';

/** A 95% interval. */
export type Interval = readonly [low: number, high: number];

const RESAMPLES = 400;
const Z_95 = 1.959964;

/**
 * A Poisson bootstrap: each row is drawn a Poisson(1) number of times. The rows between two steps of the curve are
 * alike, so their total is one draw, and a resample costs as much as the frauds and not as the rows.
 */
export function precisionInterval(curve: RankingCurve, genuineWeight: number, seed: number): Interval {
  const random = new Random(seed);
  const redraw = (totals: Float64Array, weight: number): Float64Array => {
    const drawn = new Float64Array(totals.length);
    for (let step = 0, total = 0; step < totals.length; step++) {
      total += weight * poisson(Math.round((totals[step] - (step ? totals[step - 1] : 0)) / weight), random);
      drawn[step] = total;
    }
    return drawn;
  };
  const areas = Array.from({ length: RESAMPLES }, () => {
    const caught = redraw(curve.caught, 1);
    const frauds = caught[caught.length - 1];
    return frauds > 0
      ? precisionArea({ ...curve, caught, frauds, falseAlarms: redraw(curve.falseAlarms, genuineWeight) })
      : Number.NaN;
  });
  const [low, high] = quantiles(areas, [0.025, 0.975]);
  return [low, high];
}

function poisson(mean: number, random: Random): number {
  if (mean === 0) return 0;
  if (mean > 20) return Math.max(0, Math.round(mean + Math.sqrt(mean) * random.normal()));
  let count = 0;
  for (let left = random.next(), floor = Math.exp(-mean); left > floor; left *= random.next()) count++;
  return count;
}

/** What `flagged` saves over `rival` (or over checking nothing), row by row on the same rows, with its interval. */
export function savingInterval(
  { y, losses, genuineWeight = 1 }: Truth,
  checkCost: number,
  flagged: Uint8Array,
  rival?: Uint8Array,
): Interval {
  let [total, squares] = [0, 0];
  for (let row = 0; row < y.length; row++) {
    const gain = y[row] ? (losses?.[row] ?? 0) - checkCost : -checkCost * genuineWeight;
    const difference = gain * (flagged[row] - (rival?.[row] ?? 0));
    total += difference;
    squares += difference ** 2;
  }
  const margin = Z_95 * Math.sqrt(Math.max(0, squares - total ** 2 / Math.max(1, y.length)));
  return [total - margin, total + margin];
}
