import { gather, indexesWhere, sum } from '../../core/arrays.js';
import { InputError } from '../../core/errors.js';
import { quantiles } from '../../core/quantiles.js';
import { Random } from '../../core/random.js';
import { type Calibration, logOddsOf } from '../../decisions/calibration.js';
import type { Truth } from '../../metrics/outcomes.js';
import { fitRisingLine } from './rising-line.js';

/** Where the broken line may bend: ever closer to the top, since that is where the frauds are. */
const KNOT_SHARES = [0.02, 0.25, 0.5, 0.75, 0.9, 0.95, 0.975, 0.99, 0.995, 0.998, 0.999, 0.9997];
const MOST_GENUINE_ROWS = 50_000;
/** How far past the usual scores, in lengths of their range, a score still counts at its face value. */
const FENCE_SPANS = 2;

interface Sample {
  readonly scores: Float64Array;
  readonly y: Uint8Array;
  readonly weights: Float64Array;
}

/**
 * Fits a logistic curve on rows that the method has not seen, which undoes any resampling or class weights. It is tried
 * over the score itself, which suits log-odds and margins, and over its rank, which suits distances and votes.
 */
export function fitCalibration({ y, genuineWeight = 1 }: Truth, scores: Float64Array): Calibration {
  const frauds = sum(y);
  if (frauds === 0 || frauds === y.length) throw new InputError('Calibration needs both frauds and genuine rows.');
  const sample = thinned(y, scores, y.length - frauds);
  const fits = shapesOf(scores).map((shape) => fitCurve(shape, sample));
  const { calibration } = fits.reduce((best, fit) => (fit.loss < best.loss ? fit : best));
  // Undersampling genuine rows multiplies every row's odds by the same factor.
  return { ...calibration, logOdds: calibration.logOdds.map((logOdds) => logOdds - Math.log(genuineWeight)) };
}

/** Draws in wild scores, as one mistyped cell gives, since a single one would flatten the whole curve. */
function fenced(y: Uint8Array, scores: Float64Array): Float64Array {
  const [low, usualHigh] = quantiles(scores, [0.01, 0.99]);
  const ofFrauds = scores.filter((_, row) => y[row] === 1);
  const [usualFraud] = quantiles(ofFrauds, [0.5]);
  const high = Math.max(usualHigh, usualFraud);
  const margin = FENCE_SPANS * (high - low);
  return margin > 0 ? scores.map((score) => Math.min(high + margin, Math.max(low - margin, score))) : scores;
}

/** Keeps every fraud and every high score, and lets a sample stand for the low-scoring bulk. */
function thinned(y: Uint8Array, scores: Float64Array, genuine: number): Sample {
  const keptShare = Math.min(1, MOST_GENUINE_ROWS / 2 / genuine);
  const [high] = quantiles(scores, [1 - keptShare]);
  const random = new Random(0);
  const isCertain = (row: number): boolean => y[row] === 1 || scores[row] > high;
  const rows = indexesWhere(y.length, (row) => isCertain(row) || random.next() < keptShare);
  return {
    scores: gather(scores, rows),
    y: gather(y, rows),
    weights: new Float64Array(rows).map((row) => (isCertain(row) ? 1 : 1 / keptShare)),
  };
}

function shapesOf(scores: Float64Array): Calibration[] {
  const shares = KNOT_SHARES.filter((share) => (1 - share) * scores.length >= 2);
  const cuts = quantiles(scores, shares);
  const isDistinct = (_: number, at: number): boolean => at === cuts.length - 1 || cuts[at] < cuts[at + 1];
  const byRank = {
    scores: cuts.filter(isDistinct),
    logOdds: shares.filter(isDistinct).map((share) => Math.log(share / (1 - share))),
  };
  const straight = { scores: [0, 1], logOdds: [0, 1] };
  return byRank.scores.length > 2 ? [straight, byRank] : [straight];
}

/** Fits the log-odds as `intercept + slope * shape(score)`. */
function fitCurve(shape: Calibration, { scores, y, weights }: Sample): { calibration: Calibration; loss: number } {
  const shaped = scores.map((score) => logOddsOf(shape, score));
  const raw = fenced(y, shaped);
  const total = sum(weights);
  const mean = sum(raw.map((value, row) => value * weights[row])) / total;
  const deviation = Math.sqrt(sum(raw.map((value, row) => (value - mean) ** 2 * weights[row])) / total);
  const spread = deviation > 1e-12 * Math.abs(mean) ? deviation : Infinity;
  const x = raw.map((value) => (value - mean) / spread);

  const { intercept, slope, loss } = fitRisingLine(x, y, weights);
  const logOdds = shape.logOdds.map((value) => intercept + (slope * (value - mean)) / spread);
  return { calibration: { scores: shape.scores, logOdds }, loss };
}
