import { evenlySpaced, extent, gather, range } from '../core/arrays.js';
import { quantiles } from '../core/quantiles.js';
import { DEFAULT_CHECK_COST, outcomesAt, type Truth } from './outcomes.js';
import { type RankingCurve, rankingCurve, stepsAmong } from './ranking.js';
import { FLAG_NOTHING } from './thresholds.js';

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
  return descending([...some, ...always]);
}

/** A threshold that is the cheapest while a check costs at least `fromCheckCost`, and less than for the one before. */
export interface CostChoice extends CostPoint {
  readonly fromCheckCost: number;
}

interface Scored {
  readonly truth: Truth;
  readonly scores: Float64Array;
}

/**
 * Every threshold that is the cheapest on `chosenOn` at some cost of a check, as it fares on `judgedOn`. They are the
 * corners of the convex hull of missed money against checks, and the slope between two is the cost at which they tie.
 */
export function cheapestChoices(chosenOn: Scored, judgedOn: Scored): CostChoice[] {
  const { truth, scores } = chosenOn;
  const candidates = Float64Array.from([FLAG_NOTHING, ...rankingCurve(truth.y, scores).thresholds]);
  const gainPerCheck = (from: CostPoint, to: CostPoint): number =>
    (from.missedAmount - to.missedAmount) / (to.checks - from.checks);
  const hull: CostPoint[] = [];
  for (const point of costPoints(truth, scores, candidates)) {
    for (let last = hull.length - 1; last > 0; last--) {
      if (gainPerCheck(hull[last - 1], hull[last]) > gainPerCheck(hull[last], point)) break;
      hull.pop();
    }
    hull.push(point);
  }
  const thresholds = Float64Array.from(hull, ({ threshold }) => threshold);
  return costPoints(judgedOn.truth, judgedOn.scores, thresholds).map((point, at) => ({
    ...point,
    fromCheckCost: at + 1 < hull.length ? gainPerCheck(hull[at], hull[at + 1]) : 0,
  }));
}

/** Descending: 0, `cost`, and every number of two significant digits in the five decades around it. */
export function roundCostsNear(cost: number): Float64Array {
  const lowestPower = Math.floor(Math.log10(cost || DEFAULT_CHECK_COST)) - 2;
  const round = Array.from({ length: 5 * 90 + 1 }, (_, at) =>
    Number(`${10 + (at % 90)}e${lowestPower + Math.floor(at / 90)}`),
  );
  return descending([0, cost, ...round]);
}

function descending(values: readonly number[]): Float64Array {
  return Float64Array.from(new Set(values)).sort().reverse();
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
  const ofFrauds = y?.includes(1)
    ? quantiles(
        scores.filter((_, row) => y[row]),
        [0.75],
      )
    : [];
  const high = Math.max(...quantiles(scores, [0.999]), ...ofFrauds);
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
