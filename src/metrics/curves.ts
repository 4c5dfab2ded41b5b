import { evenlySpaced, extent, gather, range } from '../core/arrays.js';
import { quantiles } from '../core/quantiles.js';
import { outcomesAt, type Truth } from './outcomes.js';
import { type RankingCurve, stepFinder } from './ranking.js';

// The curves that a report draws, each thinned to a size that does not grow with the rows.
const MOST_POINTS = 200;
const HISTOGRAM_BINS = 50;
const PROBABILITY_EDGES = Float64Array.of(0.9, 0.7, 0.5, 0.3, 0.1, 0.03, 0.01, 0.003, 0.001, 0.0001);

export interface RankingPoint {
  readonly threshold: number;
  readonly precision: number;
  readonly recall: number;
  readonly falseAlarmRate: number;
}

export function rankingPoints({ thresholds, caught, falseAlarms, frauds, genuine }: RankingCurve): RankingPoint[] {
  const steps = new Set([...evenlySpaced(range(thresholds.length), MOST_POINTS), thresholds.length - 1]);
  return [...steps].map((step) => ({
    threshold: thresholds[step],
    precision: caught[step] / (caught[step] + falseAlarms[step]),
    recall: caught[step] / frauds,
    falseAlarmRate: falseAlarms[step] / genuine,
  }));
}

/** At any cost of a check, a point costs `checks * checkCost + missedAmount`. */
export interface CostPoint {
  readonly threshold: number;
  readonly checks: number;
  readonly caught: number;
  readonly missedAmount: number;
}

export function costPoints(truth: Truth, scores: Float64Array, thresholds: Float64Array): CostPoint[] {
  return outcomesAt(truth, scores, thresholds).map(({ checks, caught, money }, step) => ({
    threshold: thresholds[step],
    checks,
    caught,
    missedAmount: money?.missedAmount ?? 0,
  }));
}

/** Descending thresholds worth trying: the scores of some frauds, and those in `always`. */
export function thresholdsToTry(curve: RankingCurve, always: readonly number[]): Float64Array {
  const some = gather(curve.thresholds, evenlySpaced(range(curve.thresholds.length), MOST_POINTS));
  return Float64Array.from(new Set([...some, ...always]))
    .sort()
    .reverse();
}

export interface CalibrationPoint {
  readonly predicted: number;
  readonly observed: number;
  readonly rows: number;
  readonly frauds: number;
}

export function calibrationPoints({ y, genuineWeight = 1 }: Truth, probabilities: Float64Array): CalibrationPoint[] {
  const bins = Array.from({ length: PROBABILITY_EDGES.length + 1 }, () => ({
    weight: 0,
    total: 0,
    rows: 0,
    frauds: 0,
  }));
  const binOf = stepFinder(PROBABILITY_EDGES);
  for (let row = 0; row < y.length; row++) {
    const bin = bins[binOf(probabilities[row])];
    const weight = y[row] ? 1 : genuineWeight;
    bin.weight += weight;
    bin.total += weight * probabilities[row];
    bin.rows++;
    bin.frauds += y[row];
  }
  return bins
    .filter(({ rows }) => rows > 0)
    .reverse()
    .map(({ weight, total, rows, frauds }) => ({ predicted: total / weight, observed: frauds / weight, rows, frauds }));
}

export interface ScoreBin {
  readonly from: number;
  readonly to: number;
  readonly rows: number;
  /** Of the rows, where labels are given. */
  readonly frauds: number;
}

/** Equal bins, of which the last also holds the highest thousandth, lest one extreme score squeeze all the others. */
export function scoreHistogram(scores: Float64Array, y?: Uint8Array): ScoreBin[] {
  if (scores.length === 0) return [];
  const [low, highest] = extent(scores);
  const [high] = quantiles(scores, [0.999]);
  const width = (high - low || highest - low || 1) / HISTOGRAM_BINS;
  const bins = Array.from({ length: HISTOGRAM_BINS }, (_, at) => ({
    from: low + at * width,
    to: low + (at + 1) * width,
    rows: 0,
    frauds: 0,
  }));
  for (let row = 0; row < scores.length; row++) {
    const bin = bins[Math.min(HISTOGRAM_BINS - 1, Math.floor((scores[row] - low) / width))];
    bin.rows++;
    bin.frauds += y?.[row] ?? 0;
  }
  return bins;
}
