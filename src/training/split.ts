import * as z from 'zod';
import { extent, gather, keepWhere, merged } from '../core/arrays.js';
import { InputError } from '../core/errors.js';
import { formatDuration, fromMilliseconds, toMilliseconds } from '../core/time.js';
import { countOf } from '../core/wording.js';
import { stratifiedSplit, timeCut } from './folds.js';
import { labelsKnownAt, tooShort, usableDelay } from './known-labels.js';
import { countFrauds, type Transactions } from './transactions.js';

const bound = (description: string) =>
  z.union([z.number(), z.string()], 'Give a number, or text such as 2024-03-01').optional().describe(description);

export const splitOptions = z.strictObject({
  split: z
    .enum(['time', 'stratified', 'none'])
    .optional()
    .describe('How test rows are held out: time, stratified or none (default: time, where there is one)'),
  trainFrom: bound('Train on rows from this time: ISO 8601, or a number as in the time column'),
  trainUntil: bound('Train on rows before this time'),
  testFrom: bound('Test on rows from this time (default: the last 20% of rows)'),
  testUntil: bound('Test on rows before this time'),
});

export type SplitOptions = z.output<typeof splitOptions>;
type Warn = (message: string) => void;

/** Row indexes, ascending. With no split, `train`, `validation` and `test` are each every labelled row. */
export interface Split {
  readonly kind: 'time' | 'stratified' | 'none';
  readonly train: Int32Array;
  readonly validation: Int32Array;
  readonly test: Int32Array;
  readonly unlabelled: Int32Array;
  /** What a method that needs no labels is fitted on: `train`, and the unlabelled rows of its period. */
  readonly trainWithoutLabels: Int32Array;
  /** The labels as they stood when the test began. Learn from these alone. */
  readonly labels?: Float64Array;
  readonly testFrom?: number;
  /** Absent where no feature may be made from labels. */
  readonly labelDelay?: number;
}

const TEST_SHARE = 0.2;
const VALIDATION_SHARE = 0.25;
/** Past this many frauds a validation period tells little more, and its rows are better spent on training. */
const ENOUGH_VALIDATION_FRAUDS = 1000;

export function splitRows(transactions: Transactions, options: SplitOptions, seed: number, warn: Warn): Split {
  const { labels, times, rows } = transactions;
  const hasBounds = [options.trainFrom, options.trainUntil, options.testFrom, options.testUntil].some(
    (at) => at !== undefined,
  );
  if (hasBounds && options.split && options.split !== 'time') {
    throw new InputError(`--split ${options.split} cannot be used with bounds in time.`, 'Leave one of them out.');
  }
  const wantsTime = hasBounds || options.split === 'time';
  if (wantsTime && !times) throw new InputError('A split by time needs a time column.', 'Name one with --time.');
  if (!labels && options.split === 'stratified') {
    throw new InputError('A stratified split needs labels.', 'Name their column with --label, or leave --split out.');
  }
  if (options.split === 'none' || (!labels && !wantsTime)) return noSplit(transactions, warn);
  const known = labels ? keepWhere(rows, (row) => !Number.isNaN(labels[row]) && isSettled(transactions, row)) : rows;
  if (times && options.split !== 'stratified') {
    const split = byTime(transactions, times, known, options, seed, warn);
    if (split) return split;
    if (wantsTime)
      throw new InputError('Every row has the same time, so there is no split by time.', 'Use --split stratified.');
    warn('Every labelled row has the same time, so the split is stratified.');
  }
  const { train, test } = stratifiedSplit(gather(labels as Float64Array, known), { testShare: TEST_SHARE, seed });
  const learned = holdOut(gather(known, train), labels as Float64Array, undefined, seed);
  const unlabelled = unlabelledRows(transactions);
  const trainWithoutLabels = merged(learned.train, unlabelled);
  return { kind: 'stratified', ...learned, test: gather(known, test), unlabelled, trainWithoutLabels, labels };
}

/** Among payments too recent to count as genuine, only frauds have labels, and judging on them would flatter. */
export function isSettled({ chargebacksUntil, times, labelDelay }: Transactions, row: number): boolean {
  return chargebacksUntil === undefined || !times || times[row] + labelDelay <= chargebacksUntil;
}

function unlabelledRows({ rows, labels }: Transactions): Int32Array {
  return labels ? keepWhere(rows, (row) => Number.isNaN(labels[row])) : new Int32Array();
}

function noSplit(transactions: Transactions, warn: Warn): Split {
  const { rows, labels, times } = transactions;
  const known = labels
    ? keepWhere(rows, (row) => !Number.isNaN(labels[row]) && isSettled(transactions, row))
    : new Int32Array();
  const labelDelay = times && usableDelay(transactions, extent(times)[1]);
  if (labels && times && labelDelay === undefined && transactions.schema.roles.entities.length > 0)
    warn(tooShort(transactions, 'no feature is made from labels'));
  const parts = { train: known, validation: known, test: known, unlabelled: unlabelledRows(transactions) };
  return { kind: 'none', ...parts, trainWithoutLabels: rows, labels, labelDelay };
}

export function parseBound(
  { timeUnit }: Transactions,
  flag: string,
  given: string | number | undefined,
): number | undefined {
  if (given === undefined) return undefined;
  const time = toMilliseconds(given, timeUnit);
  if (!Number.isNaN(time)) return time;
  const form = timeUnit
    ? `a number of ${timeUnit}s, as in the time column`
    : 'a time such as 2024-03-01 or 2024-03-01T12:00';
  throw new InputError(`${flag} cannot be "${given}".`, `Give ${form}.`);
}

function byTime(
  transactions: Transactions,
  times: Float64Array,
  known: Int32Array,
  options: SplitOptions,
  seed: number,
  warn: Warn,
): Split | undefined {
  const trainFrom = parseBound(transactions, '--train-from', options.trainFrom) ?? -Infinity;
  const trainUntil = parseBound(transactions, '--train-until', options.trainUntil);
  const testUntil = parseBound(transactions, '--test-until', options.testUntil) ?? Infinity;
  const inPeriod = keepWhere(known, (row) => times[row] >= trainFrom && times[row] < testUntil);
  const shown = (time: number): string | number => fromMilliseconds(time, transactions.timeUnit);
  const refuse = (problem: string): never => {
    const dated = extent(gather(times, known));
    const span = dated[0] <= dated[1] ? `The rows run from ${shown(dated[0])} to ${shown(dated[1])}. ` : '';
    throw new InputError(problem, `${span}Move --train-from, --train-until, --test-from or --test-until.`);
  };
  if (inPeriod.length === 0) refuse('No row lies between the bounds in time.');
  const testFrom =
    parseBound(transactions, '--test-from', options.testFrom) ??
    trainUntil ??
    timeCut(gather(times, inPeriod), TEST_SHARE);
  if (Number.isNaN(testFrom)) return undefined;
  if (trainUntil !== undefined && trainUntil > testFrom) refuse('Training would end after the test begins.');
  const undated = keepWhere(known, (row) => Number.isNaN(times[row])).length;
  if (undated > 0) warn(`${countOf(undated, 'row')} with no time can be scored, but not trained or tested on.`);

  const labelDelay = usableDelay(transactions, testFrom);
  const labels = labelsKnownAt(transactions, testFrom, labelDelay);
  if (labels && labelDelay === undefined) {
    const outcome = 'no feature is made from labels and no gap is left before the test rows. Live results may be lower';
    warn(tooShort(transactions, outcome));
  }
  const isTraining = (row: number): boolean => times[row] >= trainFrom && times[row] < (trainUntil ?? testFrom);
  const learnable = keepWhere(inPeriod, (row) => isTraining(row) && !Number.isNaN(labels?.[row]));
  const test = keepWhere(inPeriod, (row) => times[row] >= testFrom);
  if (learnable.length === 0) {
    const cause = labelDelay ? `, as labels take at least ${formatDuration(labelDelay)} (--label-delay)` : '';
    refuse(`No training row${labels ? ' has a label that is known' : ' lies'} before ${shown(testFrom)}${cause}.`);
  }
  if (test.length === 0) refuse(`No ${labels ? 'labelled ' : ''}row is left to test on from ${shown(testFrom)}.`);
  const learned = labels ? holdOut(learnable, labels, times, seed) : { train: learnable, validation: new Int32Array() };
  const unlabelled = unlabelledRows(transactions);
  const trainWithoutLabels = merged(learned.train, keepWhere(unlabelled, isTraining));
  return { kind: 'time', ...learned, test, unlabelled, trainWithoutLabels, labels, testFrom, labelDelay };
}

/** Takes validation rows out of a training period: its latest, unless that leaves either side short of frauds. */
export function holdOut(
  rows: Int32Array,
  labels: Float64Array,
  times: Float64Array | undefined,
  seed: number,
): { train: Int32Array; validation: Int32Array } {
  const frauds = countFrauds(labels, rows);
  const share = Math.min(VALIDATION_SHARE, Math.max(0.05, ENOUGH_VALIDATION_FRAUDS / frauds));
  if (times) {
    const cut = timeCut(gather(times, rows), share);
    const validation = keepWhere(rows, (row) => times[row] >= cut);
    const held = countFrauds(labels, validation);
    if (held > 0 && held < validation.length && held >= (frauds * share) / 2 && held <= frauds / 2) {
      return { train: keepWhere(rows, (row) => times[row] < cut), validation };
    }
  }
  const { train, test } = stratifiedSplit(gather(labels, rows), { testShare: share, seed: seed + 1 });
  return { train: gather(rows, train), validation: gather(rows, test) };
}
