import { type Interval, precisionInterval } from '../../metrics/intervals.js';
import { curveOf, type Truth } from '../../metrics/outcomes.js';
import { areasOf } from '../../metrics/ranking.js';

/** How well scores rank some test rows. With a true fraud rate, the figures are weighted to it. */
export interface RankingFigures {
  readonly frauds: number;
  /** Also the average precision of a guess. */
  readonly fraudRate: number;
  /** Absent, like the other two, where the rows are all of one class. */
  readonly rocAuc?: number;
  readonly averagePrecision?: number;
  readonly averagePrecisionInterval?: Interval;
}

export function rankingFigures(truth: Truth, scores: Float64Array, curve = curveOf(truth, scores)): RankingFigures {
  const { frauds, genuine } = curve;
  const counts = { frauds, fraudRate: frauds / (frauds + genuine) };
  if (frauds === 0 || genuine === 0) return counts;
  return { ...counts, ...areasOf(curve), averagePrecisionInterval: precisionInterval(truth, scores, curve) };
}

/** A sentence, where the interval of average precision reaches down to that of a guess. */
export function chanceText({ averagePrecisionInterval, fraudRate }: RankingFigures): string | undefined {
  const isWithinChance = averagePrecisionInterval && averagePrecisionInterval[0] <= fraudRate;
  return isWithinChance ? 'These rows do not show that it ranks frauds better than chance.' : undefined;
}
