import * as z from 'zod';
import { gather, keepWhere, range } from '../core/arrays.js';
import { InputError } from '../core/errors.js';
import { seedOption, shareOption } from '../core/options.js';
import { type Run, splitRun } from '../core/run.js';
import { numbersOf } from '../core/table.js';
import { durationOption, parseDuration } from '../core/time.js';
import { countOf, formatNumber, formatShare } from '../core/wording.js';
import { lossOf } from '../decisions/policy.js';
import { compileCondition } from '../decisions/rules/expression.js';
import { genuineWeightFor } from '../metrics/outcomes.js';
import { rowReader } from '../model/batch.js';
import { type ReadOptions, readOptions, roleOptions } from '../table/options.js';
import { openSource, type Source, type TableInput } from '../table/source.js';
import { stratifiedSample } from '../training/folds.js';
import type { Context } from '../training/study.js';
import { countFrauds, type Transactions } from '../training/transactions.js';
import { joinChargebacks, type Labelled } from './chargebacks.js';

/** Long enough for most disputes to be opened, and short enough to leave a month's export something to learn from. */
export const DEFAULT_LABEL_DELAY = '7d';

/** Undersampling makes a genuine row stand for more than one. Well below that, a percent sign was likely left out. */
const LEAST_LIKELY_WEIGHT = 0.9;

/** What every command that reads transactions takes. */
export const transactionOptions = z.strictObject({
  ...roleOptions.shape,
  ...readOptions.shape,
  chargebacks: z
    .union([z.string(), z.array(z.looseObject({}))])
    .optional()
    .describe('A file of chargebacks, joined by id, to take the labels from'),
  labelDelay: durationOption.optional().describe(`How long a label takes to arrive (default: ${DEFAULT_LABEL_DELAY})`),
  trueFraudRate: shareOption
    .refine((share) => share < 1, 'Give a share below 100%')
    .optional()
    .describe('The real share of fraud, such as 0.17%, in a file whose genuine rows were undersampled'),
  where: z.string().optional().describe('Use only the rows that meet this condition'),
  sample: z.int().min(2).optional().describe('Use only this many rows, in the same class ratio'),
  seed: seedOption,
});

export type TransactionOptions = z.output<typeof transactionOptions>;

/** A run's controls, with a place for its warnings. Each is kept once. */
export function createContext(run: Run): Context & { readonly warnings: string[] } {
  const warnings: string[] = [];
  return {
    ...splitRun(run)[0],
    warnings,
    warn: (message) => void (warnings.includes(message) || warnings.push(message)),
  };
}

/** Opens an input for the length of `work`. */
export async function withSource<Result>(
  input: TableInput,
  options: Partial<ReadOptions>,
  run: Run,
  work: (source: Source) => Promise<Result>,
): Promise<Result> {
  const source = await openSource(input, options, run);
  try {
    return await work(source);
  } finally {
    await source.close();
  }
}

/** The same, with all of its rows read. */
export function withTransactions<Result>(
  input: TableInput,
  options: TransactionOptions,
  context: Context,
  work: (transactions: Transactions, source: Source) => Promise<Result>,
): Promise<Result> {
  return withSource(input, options, context, async (source) =>
    work(await loadTransactions(source, options, context), source),
  );
}

export async function loadTransactions(
  source: Source,
  options: TransactionOptions,
  context: Context,
): Promise<Transactions> {
  const loaded = await withChargebacks(await loadSchemaAndRows(source, options, context), options, context);
  return transactionsOf(loaded, rowsWhere(loaded, options.where, context), options, context);
}

export async function loadSchemaAndRows(
  source: Source,
  options: TransactionOptions & { readonly segment?: string },
  context: Context,
  mostRows?: number,
): Promise<Labelled> {
  const categories =
    options.segment === undefined ? options.categories : [...(options.categories ?? []), options.segment];
  const loaded = await source.load({ ...options, categories }, context, mostRows);
  for (const warning of source.warnings) context.warn(warning);
  return loaded;
}

const labelDelayOf = ({ labelDelay = DEFAULT_LABEL_DELAY }: TransactionOptions): number => parseDuration(labelDelay);

export async function withChargebacks(
  loaded: Labelled,
  options: TransactionOptions,
  context: Context,
): Promise<Labelled> {
  if (!options.chargebacks) return loaded;
  return joinChargebacks(loaded, options.chargebacks, { ...options, labelDelay: labelDelayOf(options) }, context);
}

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
  const rows = sampled(matching, labels, options);
  if (options.sample !== undefined && options.sample < population) {
    context.warn(
      `--sample keeps ${countOf(rows.length, 'row')} and leaves out ${formatNumber(population - rows.length)}.`,
    );
  }
  const frauds = labels ? countFrauds(labels, rows) : 0;
  const genuine = labels ? keepWhere(rows, (row) => labels[row] === 0).length : 0;
  const { trueFraudRate } = options;
  if (trueFraudRate !== undefined && (frauds === 0 || genuine === 0)) {
    throw new InputError(
      '--true-fraud-rate needs both frauds and genuine rows to reweight.',
      'Name the label column with --label.',
    );
  }
  const ownRate = frauds / (frauds + genuine);
  // A sample with added frauds is richer than its input, so this can only err towards silence.
  if (trueFraudRate !== undefined && genuineWeightFor(trueFraudRate, frauds, genuine) < LEAST_LIKELY_WEIGHT) {
    context.warn(
      `--true-fraud-rate is ${formatShare(trueFraudRate)}, above the file's own ${formatShare(ownRate)}, which inflates every figure. For a percentage, write ${trueFraudRate}%.`,
    );
  }
  return {
    ...loaded,
    rows,
    sampledShare: rows.length / population,
    labels,
    times,
    timeUnit: schema.columns.find(({ name }) => name === roles.time)?.unit,
    ...lossesOf(column(roles.amount), context),
    labelDelay,
    isDelayGiven: options.labelDelay !== undefined,
    knownAt:
      loaded.knownAt ??
      column(roles.labelTime)?.map((known, row) => (Number.isNaN(known) && times ? times[row] + labelDelay : known)),
    trueFraudRate,
    genuineWeight: trueFraudRate === undefined ? 1 : genuineWeightFor(trueFraudRate, frauds, genuine),
  };
}

function rowsWhere({ table, schema }: Labelled, where: string | undefined, { warn }: Context): Int32Array {
  if (where === undefined) return range(table.rows);
  const { test } = compileCondition(where, schema.columns, '--where');
  const readerOf = rowReader({ table }, undefined);
  const rows = keepWhere(range(table.rows), (row) => test(readerOf(row)));
  if (rows.length === 0) throw new InputError(`No row meets --where ${where}.`, 'Check its values against the file.');
  warn(`--where keeps ${countOf(rows.length, 'row')} and leaves out ${formatNumber(table.rows - rows.length)}.`);
  return rows;
}

function sampled(rows: Int32Array, labels: Float64Array | undefined, { sample, seed }: TransactionOptions): Int32Array {
  if (sample === undefined || sample >= rows.length) return rows;
  return gather(rows, stratifiedSample(labels ? gather(labels, rows) : new Uint8Array(rows.length), sample, seed));
}

function lossesOf(amounts: Float64Array | undefined, { warn }: Context): Pick<Transactions, 'losses' | 'spendingSign'> {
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
  const spendingSign = negative > positive ? -1 : 1;
  if (spendingSign < 0)
    warn('Most amounts are negative, so those count as spending, and positive ones as money coming in.');
  else if (negative > 0)
    warn(`${countOf(negative, 'negative amount')} are taken as refunds, which cost nothing if missed.`);
  if (missing > 0) warn(`${countOf(missing, 'row')} with no amount add nothing to the money figures.`);
  return { spendingSign, losses: amounts.map((amount) => lossOf(amount, spendingSign) || 0) };
}

/** Refuses labels that are all of one class, since nothing can be learned or measured from them. */
export function requireBothClasses({ labels, rows, schema }: Transactions): void {
  if (!labels) return;
  const [hasGenuine, hasFraud] = [0, 1].map((label) => rows.some((row) => labels[row] === label));
  if (hasGenuine && hasFraud) return;
  const { label } = schema.roles;
  throw new InputError(
    `Column "${label}" holds a single class: ${hasFraud ? 'every labelled row is a fraud' : 'no row is a fraud'}.`,
    `Give rows of both classes, or run without labels: --ignore ${label}.`,
  );
}
