import * as z from 'zod';
import { quantiles } from '../../core/quantiles.js';

export const yardstickSchema = z.object({ centre: z.number(), spread: z.number().positive() });

/** Puts unlike scores on one scale: (score - centre) / spread. */
export type Yardstick = Readonly<z.output<typeof yardstickSchema>>;

/** A gap of less than this share of the median is a tie, blurred by rounding. */
const SMALLEST_GAP = 1e-3;

/** The median scores 0 and the 90th percentile 1, so frauds of up to a tenth of the rows cannot stretch the scale. */
export function fitYardstick(scores: Float64Array): Yardstick {
  const [centre, ...higher] = quantiles(scores, [0.5, 0.9, 0.99, 1]);
  const gaps = higher.map((score) => score - centre);
  return { centre, spread: gaps.find((gap) => gap > SMALLEST_GAP * Math.abs(centre)) ?? (Math.abs(centre) || 1) };
}
