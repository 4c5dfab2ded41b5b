import { evenlySpaced, extentAt, gather, keepWhere } from '../../core/arrays.js';
import type { Truth } from '../../metrics/outcomes.js';
import { timeCut } from '../folds.js';
import type { Split } from './split.js';
import { countFrauds, genuineAndFrauds, type Transactions, truthOf } from './transactions.js';

/** Enough to know a share to about a percentage point. */
const MOST_ROWS = 10_000;
/** Past this factor the estimate rests on too few labels to be followed further. */
const LARGEST_CORRECTION = 10;
/** Fewer frauds than this say little about how long their labels take, or about which columns leak. */
const FEWEST_FRAUDS = 15;

/** The input's own record of when labels arrived, as far as it went when the test began. */
interface Arrivals {
  readonly times: Float64Array;
  readonly knownAt: Float64Array;
  readonly labels: Float64Array;
  readonly now: number;
}

function arrivalsOf({ times, knownAt }: Transactions, { labels, testFrom, labelDelay }: Split): Arrivals | undefined {
  if (!times || !knownAt || !labels || testFrom === undefined || labelDelay === undefined) return undefined;
  return { times, knownAt, labels, now: testFrom };
}

function waitsOf({ times, knownAt }: Arrivals, rows: Int32Array): Float64Array {
  return Float64Array.from(rows, (row) => knownAt[row] - times[row] || 0).sort();
}

/**
 * The share of one class's labels that had arrived, for payments of the given ascending `ages`. Young payments show
 * only the short waits, which the Lynden-Bell estimator allows for: it steps down from the longest wait, each time by
 * the share of the labels that took exactly so long, among those that could have been seen to.
 */
function shareArrived(arrivals: Arrivals, known: Int32Array, ages: Float64Array): number {
  const sample = evenlySpaced(known, MOST_ROWS);
  const waits = waitsOf(arrivals, sample);
  const ownAges = Float64Array.from(sample, (row) => arrivals.now - arrivals.times[row]).sort();
  let [longest, tooYoung, share, total] = [waits.length - 1, ownAges.length, 1, 0];
  for (const age of ages.toReversed()) {
    for (; longest >= 0 && waits[longest] > age; longest--) {
      while (tooYoung > 0 && ownAges[tooYoung - 1] >= waits[longest]) tooYoung--;
      // One more than were seen, so that a lone long wait cannot bring the share to nothing.
      share *= 1 - 1 / (longest + 1 - tooYoung + 1);
    }
    total += share;
  }
  return total / ages.length;
}

/**
 * The share of the frauds that were known, over that of the genuine rows, in the period of some training `rows`.
 * It is 1 unless the input says when each label arrived, and reads no label that came after the test began.
 */
export function fraudsKnownShare(transactions: Transactions, split: Split, rows: Int32Array): number {
  const arrivals = arrivalsOf(transactions, split);
  if (!arrivals || rows.length === 0) return 1;
  const { times, labels, now } = arrivals;
  const [genuine, frauds] = genuineAndFrauds(labels, transactions.rows);
  if (frauds.length < FEWEST_FRAUDS) return 1;
  const [first, last] = extentAt(times, rows);
  const period = keepWhere(transactions.rows, (row) => times[row] >= first && times[row] <= last);
  const ages = Float64Array.from(evenlySpaced(period, MOST_ROWS), (row) => now - times[row]).sort();
  const genuineShare = transactions.chargebacksUntil === undefined ? shareArrived(arrivals, genuine, ages) : 1;
  const ratio = shareArrived(arrivals, frauds, ages) / genuineShare;
  return Math.min(LARGEST_CORRECTION, Math.max(1 / LARGEST_CORRECTION, ratio));
}

/** What was known of some training rows, weighted to the class ratio that they will have once every label is in. */
export function trainingTruth(transactions: Transactions, split: Split, rows: Int32Array): Truth {
  const genuineWeight = transactions.genuineWeight * fraudsKnownShare(transactions, split, rows);
  return { ...truthOf(transactions, rows, split.labels), genuineWeight };
}

/** Those of the training `rows` whose chargebacks have had time to come. In later ones, frauds still pass for genuine. */
export function maturedRows(transactions: Transactions, split: Split, rows: Int32Array): Int32Array {
  const arrivals = arrivalsOf(transactions, split);
  if (!arrivals || transactions.chargebacksUntil === undefined) return rows;
  const { times, labels, now } = arrivals;
  const frauds = keepWhere(rows, (row) => labels[row] === 1);
  const longestWait = waitsOf(arrivals, frauds).at(-1) ?? 0;
  const until = Math.max(now - longestWait, timeCut(gather(times, rows), 0.75));
  const matured = keepWhere(rows, (row) => times[row] <= until);
  return countFrauds(labels, matured) >= FEWEST_FRAUDS ? matured : rows;
}
