import { keepWithin, orderedBy, range } from '../../core/arrays.js';
import { numbersOf, type TextColumn, textOf } from '../../core/table.js';
import { DAY, HOUR, MINUTE } from '../../core/time.js';
import { DEFAULT_WINDOWS } from '../../features/history/plan.js';
import type { Transactions } from './transactions.js';

const BURST = 5 * MINUTE;
const MONTH = Math.max(...DEFAULT_WINDOWS);
const LONG_WINDOWS = [90 * DAY, 365 * DAY, 1825 * DAY];
/** A long window is held in memory, live too, so it may span this many payments at most. */
const MOST_PAYMENTS = 1_000_000;
/** The share of an entity's returns that must come so soon, or so late, to earn a window. */
const SHARES = { soon: 0.1, late: 0.02 };
const FEWEST_CASES = 10;
/** How many times as likely a fraud must be where the entity's last one is older than a month. */
const RELAPSE_LIFT = 2;

interface Past {
  /** In time order. */
  readonly rows: Int32Array;
  readonly times: Float64Array;
}

/** Windows that suit how often entities come back, judged by the rows before `until` and the `labels` known by then. */
export function chooseWindows(transactions: Transactions, labels: Float64Array | undefined, until: number): number[] {
  const { table, times, schema, sampleOf } = transactions;
  if (!times) return DEFAULT_WINDOWS;
  const past = pastOf(times, until);
  const span = times[past.rows[past.rows.length - 1]] - times[past.rows[0]];
  const entities = schema.roles.entities.map((name) => textOf(table, name));
  const short = entities.length > 0 && hasBursts(transactions, past, until) ? [BURST] : [];
  // In a sample of one row in n, each row stands for n, and entities seem to take n times as long to come back.
  const thinning = (sampleOf?.rows ?? table.rows) / table.rows;
  const affordable = LONG_WINDOWS.filter((window) => (thinning * past.rows.length * window) / span <= MOST_PAYMENTS);
  const longest = affordable.find((window) => window >= span * 1.5) ?? affordable.at(-1);
  const needsLong = (entity: TextColumn): boolean =>
    shareOfReturns(entity, past, [thinning * MONTH, Infinity]) >= SHARES.late ||
    (labels !== undefined && relapses(entity, past, labels));
  const long = longest && span > MONTH && entities.some(needsLong) ? [Math.min(longest, 365 * DAY), longest] : [];
  // Past the first window that covers the whole span, the others would only repeat it.
  const ladder = [...new Set([...short, ...DEFAULT_WINDOWS, ...long])];
  return ladder.filter((window, at) => window <= HOUR || long.length > 0 || ladder[at - 1] < span);
}

/** A sample hides bursts, so the input's head is read. That is too short to show all who return, so every row counts. */
function hasBursts({ table, schema: { roles }, sampleOf }: Transactions, past: Past, until: number): boolean {
  if (!sampleOf) return shareOfReturns(textOf(table, roles.entities[0]), past, [0, BURST]) >= SHARES.soon;
  const head = pastOf(numbersOf(sampleOf.head, roles.time as string), until);
  return shareOfReturns(textOf(sampleOf.head, roles.entities[0]), head, [0, BURST], head.rows.length) >= SHARES.soon;
}

function pastOf(times: Float64Array, until: number): Past {
  const rows = keepWithin(range(times.length), times, -Infinity, until);
  return { rows: orderedBy(rows, times), times };
}

/** The share of the returns whose gap since the entity's last payment lies strictly between two lengths, or 0 if few do. */
function shareOfReturns(
  { codes, levels }: TextColumn,
  { rows, times }: Past,
  [shortest, longest]: readonly [number, number],
  outOf?: number,
): number {
  const last = new Float64Array(levels.length).fill(Number.NaN);
  let [returns, passing] = [0, 0];
  for (let at = 0; at < rows.length; at++) {
    const code = codes[rows[at]];
    const time = times[rows[at]];
    if (code < 0) continue;
    const gap = time - last[code];
    if (gap >= 0) returns++;
    if (gap > shortest && gap < longest) passing++;
    last[code] = time;
  }
  return passing >= FEWEST_CASES ? passing / (outOf ?? returns) : 0;
}

/** Whether fraud comes back to the entities that had some over a month before, more than it comes to others. */
function relapses({ codes, levels }: TextColumn, { rows, times }: Past, labels: Float64Array): boolean {
  const lastFraud = new Float64Array(levels.length).fill(Number.NEGATIVE_INFINITY);
  const [clean, marked] = [0, 1].map(() => ({ rows: 0, frauds: 0 }));
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at];
    if (codes[row] < 0 || Number.isNaN(labels[row])) continue;
    const since = times[row] - lastFraud[codes[row]];
    if (labels[row] === 1) lastFraud[codes[row]] = times[row];
    if (since <= MONTH) continue;
    const counts = Number.isFinite(since) ? marked : clean;
    counts.rows++;
    counts.frauds += labels[row];
  }
  return marked.frauds >= FEWEST_CASES && marked.frauds / marked.rows >= (RELAPSE_LIFT * clean.frauds) / clean.rows;
}
