import { extentAt, gather, keepWithin, merged } from '../../core/arrays.js';
import type { Context } from '../../core/context.js';
import { InputError } from '../../core/errors.js';
import { formatDuration, fromMilliseconds } from '../../core/time.js';
import { countOf } from '../../core/wording.js';
import { timeCut } from '../folds.js';
import { holdOut, TEST_SHARE } from './hold-out.js';
import { labelsKnownAt, tooShort, usableDelay } from './known-labels.js';
import type { Split } from './split.js';
import { parseBounds, type SplitOptions } from './split-options.js';
import { type Transactions, unlabelledRows } from './transactions.js';

type Timed = Transactions & { readonly times: Float64Array };

/** In milliseconds. The rows in play lie from `trainFrom` up to `testUntil`. */
interface Periods {
  readonly trainFrom: number;
  readonly trainUntil: number;
  readonly testFrom: number;
  readonly testUntil: number;
}

/** Trains on the earlier of the `known` rows and tests on the later. Undefined if they all have the same time. */
export function splitByTime(
  transactions: Timed,
  known: Int32Array,
  options: SplitOptions,
  seed: number,
  { warn }: Context,
): Split | undefined {
  const { times, timeUnit } = transactions;
  const periods = periodsOf(transactions, known, options);
  if (!periods) return undefined;
  const { trainFrom, trainUntil, testFrom, testUntil } = periods;
  const undated = known.length - keepWithin(known, times).length;
  if (undated > 0) warn(`${countOf(undated, 'row')} with no time can be scored, but not trained or tested on.`);

  const labelDelay = usableDelay(transactions, testFrom);
  const labels = labelsKnownAt(transactions, testFrom, labelDelay);
  if (labels && labelDelay === undefined) {
    const outcome = 'no feature is made from labels and no gap is left before the test rows. Live results may be lower';
    warn(tooShort(transactions, outcome));
  }

  const inPlay = keepWithin(known, times, trainFrom, testUntil);
  const earlier = keepWithin(inPlay, times, trainFrom, trainUntil);
  const learnable = labels ? keepWithin(earlier, labels) : earlier;
  const test = keepWithin(inPlay, times, testFrom);
  const start = () => fromMilliseconds(testFrom, timeUnit);
  if (learnable.length === 0) {
    const cause = labelDelay ? `, as labels take at least ${formatDuration(labelDelay)} (--label-delay)` : '';
    const problem = `No training row${labels ? ' has a label that is known' : ' lies'} before ${start()}${cause}.`;
    throw badBounds(problem, transactions, known);
  }
  if (test.length === 0) {
    throw badBounds(`No ${labels ? 'labelled ' : ''}row is left to test on from ${start()}.`, transactions, known);
  }
  const learned = labels ? holdOut(learnable, labels, times, seed) : { train: learnable, validation: new Int32Array() };
  const unlabelled = unlabelledRows(transactions);
  const trainWithoutLabels = merged(learned.train, keepWithin(unlabelled, times, trainFrom, trainUntil));
  return { kind: 'time', ...learned, test, unlabelled, trainWithoutLabels, labels, testFrom, labelDelay };
}

/** Fills in the bounds that the options leave open. */
function periodsOf(transactions: Timed, known: Int32Array, options: SplitOptions): Periods | undefined {
  const { times } = transactions;
  const given = parseBounds(transactions, options);
  const { trainFrom = -Infinity, trainUntil, testUntil = Infinity } = given;
  const inPlay = keepWithin(known, times, trainFrom, testUntil);
  if (inPlay.length === 0) throw badBounds('No row lies between the bounds in time.', transactions, known);
  const testFrom = given.testFrom ?? trainUntil ?? timeCut(gather(times, inPlay), TEST_SHARE);
  if (Number.isNaN(testFrom)) return undefined;
  if (trainUntil !== undefined && trainUntil > testFrom) {
    throw badBounds('Training would end after the test begins.', transactions, known);
  }
  return { trainFrom, trainUntil: trainUntil ?? testFrom, testFrom, testUntil };
}

function badBounds(problem: string, { times, timeUnit }: Timed, known: Int32Array): InputError {
  const [first, last] = extentAt(times, known);
  const shown = (time: number): string | number => fromMilliseconds(time, timeUnit);
  const span = first <= last ? `The rows run from ${shown(first)} to ${shown(last)}. ` : '';
  return new InputError(problem, `${span}Move --train-from, --train-until, --test-from or --test-until.`);
}
