import { extent, gather, meanOf, range, sum, sumOver } from '../core/arrays.js';
import { quantiles } from '../core/quantiles.js';
import { gainOf } from './action-tally.js';
import { type Costs, pricesOf } from './costs.js';
import { curveOf, type Truth } from './outcomes.js';
import { precisionArea, type RankingCurve, stepsAmong } from './ranking.js';
import { BLOCKS, type Resamples, resamplesOf, totalsOf, weightedSums } from './resamples.js';

// Frauds often lie on a handful of payers, and resampling cannot show a kind of payer that the handful lacks. So each
// bound allows for one unseen payer who pulls its way, as the Clopper-Pearson interval of a share does.

/** A 95% interval. */
export type Interval = readonly [low: number, high: number];

/** A ranking is resampled at this many of its thresholds. */
const MOST_STEPS = 64;
/** Amounts have a long tail, so the unseen payer saves this many times what the best one seen did. */
const UNSEEN_GAIN = 2;

function between(lows: ArrayLike<number>, highs: ArrayLike<number>): Interval {
  return [quantiles(lows, [0.025])[0], quantiles(highs, [0.975])[0]];
}

/** The interval of average precision. The rows must hold both classes. */
export function precisionInterval(truth: Truth, scores: ArrayLike<number>, curve?: RankingCurve): Interval {
  const resamples = resamplesOf(truth);
  const [low, high] = withUnseenFrauds(truth, resamples, resampledPrecision(truth, scores, resamples, curve), [0, 1]);
  return [Math.max(0, low), Math.min(1, high)];
}

/** The interval of how far the average precision of `scores` lies above that of `rival`, on the same rows. */
export function precisionLeadInterval(truth: Truth, scores: ArrayLike<number>, rival: ArrayLike<number>): Interval {
  const resamples = resamplesOf(truth);
  const [own, other] = [scores, rival].map((each) => resampledPrecision(truth, each, resamples));
  const leads = own.map((area, at) => area - other[at]);
  // One model misses the unseen payer's frauds, and the other does as well on them as on the rest.
  return withUnseenFrauds(truth, resamples, leads, [-meanOf(other), meanOf(own)]);
}

/** The interval of a mean over the frauds, which is `lowest` or `highest` for those of the unseen payer. */
function withUnseenFrauds(truth: Truth, resamples: Resamples, means: Float64Array, [lowest, highest]: Interval) {
  const { ofPayers } = totalsOf(resamples, (row) => truth.y[row]);
  // The frauds of the payer whom a random fraud belongs to, as a share of all.
  const unseenShare = sumOver(ofPayers, (count) => count ** 2) / sum(ofPayers) ** 2;
  const withUnseen = (value: number): Float64Array =>
    means.map((mean, at) => {
      const share = unseenShare * resamples.unseenWeights[at];
      return (mean + share * value) / (1 + share);
    });
  return between(withUnseen(lowest), withUnseen(highest));
}

/** Average precision in each resample. */
export function resampledPrecision(
  truth: Truth,
  scores: ArrayLike<number>,
  resamples: Resamples,
  exact = curveOf(truth, scores),
): Float64Array {
  const { y, genuineWeight = 1 } = truth;
  const { payerOf, blockOfPayer, scales } = resamples;
  const thresholds = coarseThresholds(exact);
  const stepOfRow = stepsAmong(thresholds, scores);
  // By class, step and block. Only genuine rows lie below the last threshold, and they change nothing.
  const cells = [0, 1].map(() => Array.from(thresholds, () => new Float64Array(BLOCKS)));
  for (let row = 0; row < y.length; row++) {
    if (stepOfRow[row] === thresholds.length) continue;
    cells[y[row]][stepOfRow[row]][blockOfPayer[payerOf[row]]] += y[row] ? 1 : genuineWeight;
  }
  const [falseAlarms, caught] = cells.map(() => new Float64Array(thresholds.length));
  const areaOf = ([genuine, frauds]: ArrayLike<number>[][], at: number): number => {
    for (let step = 0; step < thresholds.length; step++) {
      falseAlarms[step] = (step ? falseAlarms[step - 1] : 0) + genuine[step][at];
      caught[step] = (step ? caught[step - 1] : 0) + frauds[step][at];
    }
    return precisionArea({ ...exact, caught, falseAlarms, frauds: caught[caught.length - 1] });
  };
  const asObserved = cells.map((steps) => steps.map((ofBlocks) => [sum(ofBlocks)]));
  const lostToCoarseness = precisionArea(exact) - areaOf(asObserved, 0);
  const drawn = cells.map((steps) => steps.map((ofBlocks) => weightedSums(resamples, ofBlocks)));
  return scales.map((_, at) => areaOf(drawn, at) + lostToCoarseness);
}

/** Closest at the top of the ranking, where precision changes fastest. The lowest is always among them. */
function coarseThresholds({ thresholds }: RankingCurve): Float64Array {
  const spare = thresholds.length - MOST_STEPS;
  if (spare <= 0) return thresholds;
  return gather(
    thresholds,
    range(MOST_STEPS).map((step) => step + Math.round(spare * (step / (MOST_STEPS - 1)) ** 2)),
  );
}

/** The interval of what the actions of `marks` save over those of `rival`, or over checking nothing, on the same rows. */
export function savingInterval(truth: Truth, costs: Costs, marks: Uint8Array, rival?: Uint8Array): Interval {
  const prices = pricesOf(costs);
  const { y, losses, genuineWeight = 1 } = truth;
  const resamples = resamplesOf(truth);
  const { ofPayers, ofBlocks } = totalsOf(resamples, (row) => {
    const [own, other, loss] = [marks[row], rival?.[row] ?? 0, losses?.[row] || 0];
    if (own === other) return 0;
    return (gainOf(prices, own, y[row], loss) - gainOf(prices, other, y[row], loss)) * (y[row] ? 1 : genuineWeight);
  });
  const savings = weightedSums(resamples, ofBlocks);
  const withUnseen = (gain: number): Float64Array =>
    savings.map((saving, at) => saving + gain * resamples.unseenWeights[at]);
  const [worst, best] = extent(ofPayers);
  return between(withUnseen(Math.min(0, worst)), withUnseen(UNSEEN_GAIN * Math.max(0, best)));
}

/** The interval of how far the F1 of `flagged` lies above that of `rival`. */
export function f1LeadInterval(truth: Truth, flagged: Uint8Array, rival: Uint8Array): Interval {
  const { y, genuineWeight = 1 } = truth;
  const resamples = resamplesOf(truth);
  const drawn = (valueAt: (row: number) => number) => weightedSums(resamples, totalsOf(resamples, valueAt).ofBlocks);
  const [own, other] = [flagged, rival].map((marks) => {
    const checksAndFrauds = drawn((row) => marks[row] * (y[row] ? 1 : genuineWeight) + y[row]);
    return drawn((row) => marks[row] * y[row]).map((caught, at) => (2 * caught) / checksAndFrauds[at]);
  });
  const leads = own.map((f1, at) => f1 - other[at]);
  return between(leads, leads);
}
