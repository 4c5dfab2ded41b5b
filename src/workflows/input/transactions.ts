import { gather } from '../../core/arrays.js';
import type { Context } from '../../core/context.js';
import { InputError } from '../../core/errors.js';
import { timeUnitOf } from '../../core/schema.js';
import { numbersOf } from '../../core/table.js';
import { countOf, formatNumber, formatShare } from '../../core/wording.js';
import { lossOf } from '../../decisions/policy.js';
import { knownFrom } from '../../features/history/known-from.js';
import { genuineWeightFor } from '../../metrics/outcomes.js';
import { payersOf } from '../../table/roles/payers.js';
import { genuineAndFrauds, missingClass, type Transactions } from '../../training/dataset/transactions.js';
import { stratifiedSample } from '../../training/folds.js';
import type { Labelled } from './chargebacks.js';
import { withoutDeclined } from './declines.js';
import { labelDelayOf, type TransactionOptions } from './options.js';

/** Undersampling makes a genuine row stand for more than one. Well below that, a percent sign was likely left out. */
const LEAST_LIKELY_WEIGHT = 0.9;
/** With more credits than this to each debit, the books are a seller's, and the credits are its sales. */
const CREDITS_A_DEBIT_OF_A_SHOP = 4;

/** `matching` are the rows that meet --where, or a sample of the `population` that does. */
export function transactionsOf(
  loaded: Labelled,
  matching: Int32Array,
  options: TransactionOptions,
  context: Context,
  population = matching.length,
): Transactions {
  const labelDelay = labelDelayOf(options);
  const { table, schema } = loaded;
  const { roles } = schema;
  const column = (name: string | undefined): Float64Array | undefined =>
    name === undefined ? undefined : numbersOf(table, name);
  const times = column(roles.time);
  let labels = column(roles.label);
  if (labels?.every(Number.isNaN)) {
    context.warn(`Every label in "${roles.label}" is blank, so the file is treated as unlabelled.`);
    labels = undefined;
  }
  const isDirected = schema.columns.some(({ direction }) => direction !== undefined);
  const money = lossesOf(column(roles.amount), schema.debitSign ?? (isDirected ? 1 : undefined), context);
  const judged = withoutDeclined(table, roles, { labels, losses: money.losses }, context);
  labels = judged.labels;
  const rows = sampled(matching, labels, options);
  if (options.sample !== undefined && options.sample < population) {
    context.warn(
      `--sample keeps ${countOf(rows.length, 'row')} and leaves out ${formatNumber(population - rows.length)}.`,
    );
  }
  const { trueFraudRate } = options;
  const genuineWeight = trueFraudRate === undefined ? 1 : weightForRate(trueFraudRate, labels, rows, context);
  return {
    ...loaded,
    schema: { ...schema, roles: { ...roles, declined: judged.declined } },
    rows,
    sampledShare: rows.length / population,
    payers: payersOf(table, roles),
    labels,
    times,
    timeUnit: timeUnitOf(schema),
    losses: judged.losses,
    spendingSign: money.spendingSign,
    labelDelay,
    isDelayGiven: options.labelDelay !== undefined,
    knownAt:
      loaded.knownAt ??
      column(roles.labelTime)?.map((known, row) => (times ? knownFrom(times[row], known, labelDelay) : known)),
    trueFraudRate,
    genuineWeight,
  };
}

function weightForRate(
  trueRate: number,
  labels: Float64Array | undefined,
  rows: Int32Array,
  { warn }: Context,
): number {
  const [genuine, frauds] = genuineAndFrauds(labels ?? [], rows).map((members) => members.length);
  if (frauds === 0 || genuine === 0) {
    throw new InputError(
      '--true-fraud-rate needs both frauds and genuine rows to reweight.',
      'Name the label column with --label.',
    );
  }
  const weight = genuineWeightFor(trueRate, frauds, genuine);
  // A sample with added frauds is richer than its input, so this can only err towards silence.
  if (weight < LEAST_LIKELY_WEIGHT) {
    const ownRate = frauds / (frauds + genuine);
    warn(
      `--true-fraud-rate is ${formatShare(trueRate)}, above the file's own ${formatShare(ownRate)}, which inflates every figure. For a percentage, write ${trueRate}%.`,
    );
  }
  return weight;
}

function sampled(rows: Int32Array, labels: Float64Array | undefined, { sample, seed }: TransactionOptions): Int32Array {
  if (sample === undefined || sample >= rows.length) return rows;
  return gather(rows, stratifiedSample(labels ? gather(labels, rows) : new Uint8Array(rows.length), sample, seed));
}

/** `debitSign` is known where the input says which amounts are debits and which credits. */
function lossesOf(
  amounts: Float64Array | undefined,
  debitSign: 1 | -1 | undefined,
  { warn }: Context,
): Pick<Transactions, 'losses' | 'spendingSign'> {
  if (!amounts) return { spendingSign: 1 };
  let [negative, positive, missing] = [0, 0, 0];
  for (let row = 0; row < amounts.length; row++) {
    if (amounts[row] < 0) negative++;
    else if (amounts[row] > 0) positive++;
    else if (Number.isNaN(amounts[row])) missing++;
  }
  if (negative + positive === 0) {
    warn('Every amount is blank or 0, so no money figure is given.');
    return { spendingSign: 1 };
  }
  const weightOfPositive = debitSign ? CREDITS_A_DEBIT_OF_A_SHOP ** debitSign : 1;
  const spendingSign = negative > weightOfPositive * positive ? -1 : 1;
  if (debitSign) {
    if (spendingSign !== debitSign) warn("Nearly all amounts are credits, so those count as a seller's sales.");
  } else if (spendingSign < 0) {
    warn('Most amounts are negative, so those count as spending, and positive ones as money coming in.');
  } else if (negative > 0) {
    warn(`Negative amounts, in ${countOf(negative, 'row')}, are taken as refunds, which cost nothing if missed.`);
  }
  if (missing > 0) warn(`The money figures leave out ${countOf(missing, 'row')} with no amount.`);
  // Mostly every amount is its own loss.
  if (negative + missing === 0) return { spendingSign, losses: amounts };
  return { spendingSign, losses: amounts.map((amount) => lossOf(amount, spendingSign) || 0) };
}

/** Refuses labels that are all of one class, since nothing can be learned or measured from them. */
export function requireBothClasses({ labels, rows, schema }: Transactions): void {
  const missing = labels && missingClass(labels, rows);
  if (!missing) return;
  const { label } = schema.roles;
  throw new InputError(
    `Column "${label}" holds a single class: ${missing === 'fraud' ? 'no row is a fraud' : 'every labelled row is a fraud'}.`,
    `${missing !== 'fraud' ? 'If a blank means genuine, give --blank-labels genuine' : 'Give rows of both classes'}, or run without labels: --label none.`,
  );
}
