import { keepWhere, range } from '../../core/arrays.js';
import type { Context } from '../../core/context.js';
import { InputError } from '../../core/errors.js';
import type { Run } from '../../core/run.js';
import { countOf, formatNumber } from '../../core/wording.js';
import { compileCondition } from '../../decisions/rules/expression.js';
import { rowReader } from '../../model/batch.js';
import type { ReadOptions } from '../../table/options.js';
import { openSource, type Source, type TableInput } from '../../table/source.js';
import type { Transactions } from '../../training/study/transactions.js';
import { joinChargebacks, type Labelled } from './chargebacks.js';
import { labelDelayOf, type TransactionOptions } from './options.js';
import { transactionsOf } from './transactions.js';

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

export async function withChargebacks(
  loaded: Labelled,
  options: TransactionOptions,
  context: Context,
): Promise<Labelled> {
  if (!options.chargebacks) return loaded;
  return joinChargebacks(loaded, options.chargebacks, { ...options, labelDelay: labelDelayOf(options) }, context);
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
