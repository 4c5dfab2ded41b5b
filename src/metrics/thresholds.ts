import { sum } from '../core/arrays.js';
import { selectRank } from '../core/quantiles.js';
import { DEFAULT_CHECK_COST, meritOf, outcomesAt, type Truth } from './outcomes.js';
import { fraudScores, type RankingCurve, rankingCurve } from './ranking.js';

/** A threshold that no score reaches. Unlike Infinity, it survives JSON. */
export const FLAG_NOTHING = Number.MAX_VALUE;

/** 1 for each score that a threshold flags. */
export function reaching(scores: Float64Array, threshold: number): Uint8Array {
  const flagged = new Uint8Array(scores.length);
  for (let row = 0; row < scores.length; row++) if (scores[row] >= threshold) flagged[row] = 1;
  return flagged;
}

/** Descending. Only a fraud's score can be the best threshold: any lower one adds checks and catches nothing more. */
export function candidateThresholds({ y }: Truth, scores: ArrayLike<number>): Float64Array {
  const ofFrauds = fraudScores(y, scores);
  const thresholds = new Float64Array(1 + ofFrauds.length).fill(FLAG_NOTHING);
  thresholds.set(ofFrauds, 1);
  return thresholds;
}

/** The threshold that costs least, or has the best F1 where there are no losses. Rows that reach it are flagged. */
export function cheapestThreshold(truth: Truth, scores: ArrayLike<number>, checkCost = DEFAULT_CHECK_COST): number {
  const thresholds = candidateThresholds(truth, scores);
  const merits = outcomesAt(truth, scores, thresholds, checkCost).map(meritOf);
  return thresholds[merits.reduce((best, merit, step) => (merit > merits[best] ? step : best), 0)];
}

/** The highest threshold that catches a share `recall` of the frauds. */
export function recallThreshold(truth: Truth, scores: ArrayLike<number>, recall: number): number {
  const thresholds = candidateThresholds(truth, scores);
  const outcomes = outcomesAt(truth, scores, thresholds);
  return thresholds[outcomes.findIndex((outcome) => outcome.recall >= recall - 1e-12)] ?? FLAG_NOTHING;
}

/**
 * The threshold that comes nearest to flagging the `count` highest scores. Tied rows are flagged together or not at
 * all, so that a row's action never depends on its place in the file.
 */
export function topThreshold(scores: Float64Array, count: number, weights?: Float64Array): number {
  if (count <= 0 || scores.length === 0) return FLAG_NOTHING;
  const cut = weights
    ? weightedCut(scores, count, weights)
    : selectRank(scores.slice(), Math.max(0, scores.length - Math.ceil(count)));
  let [above, tied, nextUp] = [0, 0, FLAG_NOTHING];
  for (let row = 0; row < scores.length; row++) {
    if (scores[row] === cut) tied += weights?.[row] ?? 1;
    else if (scores[row] > cut) {
      above += weights?.[row] ?? 1;
      nextUp = Math.min(nextUp, scores[row]);
    }
  }
  // Where the very top is one large tie, flagging all of it says more than flagging nothing, unless it is every row.
  const isTopTie = above === 0 && scores.some((score) => score < cut);
  return isTopTie || above + tied - count <= count - above ? cut : nextUp;
}

/** The same for a share of the rows, which takes in one at least. */
export function shareThreshold(scores: Float64Array, share: number, weights?: Float64Array): number {
  return topThreshold(scores, Math.max(1, Math.round(share * (weights ? sum(weights) : scores.length))), weights);
}

function weightedCut(scores: Float64Array, count: number, weights: Float64Array): number {
  const descending = Int32Array.from(scores.keys()).sort((a, b) => scores[b] - scores[a]);
  let reached = 0;
  for (const row of descending) {
    reached += weights[row];
    if (reached >= count) return scores[row];
  }
  return scores[descending[descending.length - 1]];
}

/** The share of frauds among the `k` highest scores. Rows tied at the cut count by their mean. */
export function precisionAtK(
  y: ArrayLike<number>,
  scores: ArrayLike<number>,
  k: number,
  weights?: ArrayLike<number>,
): number {
  return precisionOfTop(rankingCurve(y, scores, weights), k);
}

export function precisionOfTop({ caught, falseAlarms, tied, frauds, genuine }: RankingCurve, k: number): number {
  const places = Math.min(k, frauds + genuine);
  let found = 0;
  for (let step = 0; step < caught.length; step++) {
    const above = found + falseAlarms[step] - tied[step];
    const level = caught[step] - found + tied[step];
    if (above + level >= places) {
      return (found + ((caught[step] - found) * Math.max(0, places - above)) / level) / places;
    }
    found = caught[step];
  }
  return found / places;
}
