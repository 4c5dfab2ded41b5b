import { extent, gather, keepWhere, merged } from '../../core/arrays.js';
import { InputError } from '../../core/errors.js';
import { formatDuration, fromMilliseconds } from '../../core/time.js';
import { countOf } from '../../core/wording.js';
import { stratifiedSplit, timeCut } from '../folds.js';
import { holdOut } from './hold-out.js';
import { isSettled, labelsKnownAt, tooShort, usableDelay } from './known-labels.js';
import { parseBound, type SplitOptions } from './split-options.js';
import { countFrauds, type Transactions } from './transactions.js';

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

/** The labelled rows of the training period: `train` and `validation` together. */
export function learnableRows(split: Split): Int32Array {
  return split.kind === 'none' ? split.train : merged(split.train, split.validation);
}

export function fraudsToLearnFrom(split: Split): number {
  return split.labels ? countFrauds(split.labels, learnableRows(split)) : 0;
}
