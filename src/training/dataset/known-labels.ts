import { extent, keepWhere, keepWithin } from '../../core/arrays.js';
import { formatDuration } from '../../core/time.js';
import type { Transactions } from './transactions.js';

/** How many delays the time before the test must span: one that is lost, and the rest to learn from. */
const DELAYS_NEEDED = { given: 1.25, assumed: 3 };

/** The label delay, unless the time before `end` is too short to wait for it. */
export function usableDelay(transactions: Transactions, end: number): number | undefined {
  const { times, labels, labelDelay, isDelayGiven } = transactions;
  if (!labels || !times) return undefined;
  const [start] = extent(times);
  return end - start >= labelDelay * DELAYS_NEEDED[isDelayGiven ? 'given' : 'assumed'] ? labelDelay : undefined;
}

export function tooShort({ labelDelay }: Transactions, outcome: string): string {
  return `The file is too short for labels that take ${formatDuration(labelDelay)} to arrive, so ${outcome}. Set --label-delay if they come sooner.`;
}

/** The labels as someone training at `now` would have had them. `delay` is undefined where the file is too short for it. */
export function labelsKnownAt(transactions: Transactions, now: number, delay?: number): Float64Array | undefined {
  const { labels, times, chargebacksUntil } = transactions;
  if (!labels || !times) return labels;
  const knownAt = delay === undefined && areMostAwaited(transactions, now) ? undefined : transactions.knownAt;
  // Until its chargeback comes, a fraud passes for genuine.
  const beforeKnown = chargebacksUntil === undefined ? Number.NaN : 0;
  const known = new Float64Array(labels.length).fill(Number.NaN);
  for (let row = 0; row < labels.length; row++) {
    if (times[row] < now && times[row] + (delay ?? 0) <= now) {
      known[row] = knownAt && knownAt[row] > now ? beforeKnown : labels[row];
    }
  }
  return known;
}

/** Whether the file is too short even for the times that it gives its labels. */
function areMostAwaited({ rows, times, knownAt }: Transactions, now: number): boolean {
  if (!times || !knownAt) return false;
  const earlier = keepWithin(rows, times, -Infinity, now);
  return keepWhere(earlier, (row) => knownAt[row] > now).length > earlier.length / 2;
}

/** The rows in play whose labels can be learned from and judged by. */
export function settledRows(
  { rows, chargebacksUntil, times, labelDelay }: Transactions,
  labels: Float64Array,
): Int32Array {
  const labelled = keepWithin(rows, labels);
  if (chargebacksUntil === undefined || !times) return labelled;
  // Among payments too recent to count as genuine, only frauds have labels, and judging on them would flatter.
  return keepWhere(labelled, (row) => times[row] + labelDelay <= chargebacksUntil);
}
