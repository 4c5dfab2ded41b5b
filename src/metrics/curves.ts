import { evenlySpaced, extent, range } from '../core/arrays.js';
import { quantiles } from '../core/quantiles.js';
import type { Truth } from './outcomes.js';
import { type RankingCurve, stepsAmong } from './ranking.js';

// The curves that a report draws, each thinned to a size that does not grow with the rows.
export const MOST_POINTS = 200;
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
  const binOfRow = stepsAmong(PROBABILITY_EDGES, probabilities);
  for (let row = 0; row < y.length; row++) {
    const bin = bins[binOfRow[row]];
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

/**
 * Equal bins, of which the last also holds the highest thousandth, lest one extreme score squeeze all the others.
 * Frauds can all lie in that thousandth, so the bins also reach past most of theirs.
 */
export function scoreHistogram(scores: Float64Array, y?: Uint8Array): ScoreBin[] {
  if (scores.length === 0) return [];
  const [low, highest] = extent(scores);
  const ofFrauds = y?.includes(1) ? scores.filter((_, row) => y[row]) : undefined;
  const high = Math.max(...quantiles(scores, [0.999]), ...(ofFrauds ? quantiles(ofFrauds, [0.75]) : []));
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
