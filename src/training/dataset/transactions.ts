import { extent, gather, keepWhere, keepWithin, sum } from '../../core/arrays.js';
import type { Matrix } from '../../core/matrix.js';
import type { Schema } from '../../core/schema.js';
import type { Table } from '../../core/table.js';
import { DAY, HOUR, TIME_UNITS, type TimeUnit } from '../../core/time.js';
import type { HistoryPlan } from '../../features/history/plan.js';
import type { Truth } from '../../metrics/outcomes.js';

/** An input as training sees it. Every array has an entry for each row of the table. */
export interface Transactions {
  readonly table: Table;
  readonly schema: Schema;
  /** The rows in play, after --where and --sample. History is still computed from all of them. */
  readonly rows: Int32Array;
  /** The share of rows that --sample kept. */
  readonly sampledShare: number;
  /** Analysts' verdicts on a few rows that were picked for review, and NaN for the others. There are then no `labels`. */
  readonly verdicts?: Float64Array;
  /** The columns that say who pays. */
  readonly payers?: readonly string[];
  /** 1, 0, or NaN for unknown. Absent where no label is known. */
  readonly labels?: Float64Array;
  readonly times?: Float64Array;
  readonly timeUnit?: TimeUnit;
  /** What each row costs if it is a fraud and goes unchecked. */
  readonly losses?: Float64Array;
  readonly spendingSign: 1 | -1;
  readonly labelDelay: number;
  readonly isDelayGiven: boolean;
  /** When each label became known, where the input says so. */
  readonly knownAt?: Float64Array;
  /** Set where labels come from chargebacks: the last time that the input tells of. */
  readonly chargebacksUntil?: number;
  readonly trueFraudRate?: number;
  /** How many real ones each genuine row in play stands for. */
  readonly genuineWeight: number;
  /** Set where frauds were added to a random sample: 1 for the rows of the sample proper. */
  readonly isDrawn?: Uint8Array;
  /** Set with it: how many of the input's genuine rows each drawn one stands for. */
  readonly drawWeight?: number;
  /** Set where the rows in play stand for an input too large to hold: how many each one with no label stands for. */
  readonly blankWeight?: number;
  /** Set where the table is only a sample of the input, and so cannot give its own history. */
  readonly sampleOf?: SampledInput;
}

export interface SampledInput {
  readonly rows: number;
  /** Its first rows with none left out, in their time and entities. */
  readonly head: Table;
  /** The history features of the sample's rows. */
  historyOf(plan: HistoryPlan): Promise<Matrix>;
}

/** Those of `rows` that show the input's own mix of classes. */
export function drawnOf(rows: Int32Array, { isDrawn }: Transactions): Int32Array {
  return isDrawn ? keepWhere(rows, (row) => isDrawn[row] === 1) : rows;
}

/** How many rows of the input each of `rows` stands for. Undefined where the input is held whole. */
export function inputWeights(
  { labels, drawWeight = 1, blankWeight }: Transactions,
  rows: Int32Array,
): Float64Array | undefined {
  if (blankWeight === undefined) return undefined;
  return Float64Array.from(rows, (row) => (labels?.[row] === 1 ? 1 : labels?.[row] === 0 ? drawWeight : blankWeight));
}

export function countInInput(transactions: Transactions, rows: Int32Array): number {
  const weights = inputWeights(transactions, rows);
  return weights ? sum(weights) : rows.length;
}

export function countFrauds(labels: ArrayLike<number>, rows: Int32Array): number {
  let frauds = 0;
  for (let at = 0; at < rows.length; at++) if (labels[rows[at]] === 1) frauds++;
  return frauds;
}

/** The genuine rows and the frauds among `rows`, so that a label is its class's index. */
export function genuineAndFrauds(
  labels: ArrayLike<number>,
  rows: Int32Array,
): [genuine: Int32Array, frauds: Int32Array] {
  // Pages that are never written cost nothing.
  const [genuine, frauds] = [new Int32Array(rows.length), new Int32Array(rows.length)];
  let [genuineCount, fraudCount] = [0, 0];
  for (let at = 0; at < rows.length; at++) {
    const label = labels[rows[at]];
    if (label === 0) genuine[genuineCount++] = rows[at];
    else if (label === 1) frauds[fraudCount++] = rows[at];
  }
  return [genuine.subarray(0, genuineCount), frauds.slice(0, fraudCount)];
}

/** The class that some rows lack, if any. */
export function missingClass(labels: ArrayLike<number>, rows: Int32Array): 'fraud' | 'genuine row' | undefined {
  if (!rows.some((row) => labels[row] === 1)) return 'fraud';
  return rows.some((row) => labels[row] === 0) ? undefined : 'genuine row';
}

/** What is known of some labelled rows. */
export function truthOf(transactions: Transactions, rows: Int32Array, labels = transactions.labels): Truth {
  const { losses, genuineWeight } = transactions;
  return {
    y: new Uint8Array(labels ? gather(labels, rows) : []),
    losses: losses && gather(losses, rows),
    genuineWeight,
  };
}

/** How many days of traffic some rows amount to: their span, times their share of those `among` that lie within it. */
export function daysOf(
  transactions: Transactions,
  rows: Int32Array,
  among = labelledRows(transactions),
): number | undefined {
  const { times, timeUnit, sampledShare } = transactions;
  if (!times) return undefined;
  const dated = keepWithin(rows, times);
  if (dated.length === 0) return undefined;
  const own = gather(times, dated);
  const [first, last] = extent(own);
  // Rows dated by the day stand for all of their last day too.
  const tick = [Math.max(DAY, TIME_UNITS[timeUnit ?? 'day']), HOUR].find((each) =>
    own.every((time) => time % each === 0),
  );
  const within = keepWhere(keepWithin(among, times, first), (row) => times[row] <= last);
  const share = countInInput(transactions, dated) / countInInput(transactions, within);
  return ((last - first + (tick ?? 0)) / DAY) * share * sampledShare || undefined;
}

export function unlabelledRows({ rows, labels }: Transactions): Int32Array {
  return labels?.includes(Number.NaN) ? keepWhere(rows, (row) => Number.isNaN(labels[row])) : new Int32Array();
}

export function labelledRows({ rows, labels }: Transactions): Int32Array {
  return labels ? keepWithin(rows, labels) : new Int32Array();
}
