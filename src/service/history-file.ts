import { indexesWhere } from '../core/arrays.js';
import { InputError } from '../core/errors.js';
import { quantiles } from '../core/quantiles.js';
import { breathe, type Run } from '../core/run.js';
import type { ColumnType } from '../core/schema.js';
import { timeUnitOf } from '../core/schema.js';
import { numbersOf, type Table } from '../core/table.js';
import { fromMilliseconds } from '../core/time.js';
import { countOf, formatNumber } from '../core/wording.js';
import { columnsOfPlan } from '../features/history/plan.js';
import { rowReader } from '../model/batch.js';
import type { ReadOptions } from '../table/options.js';
import { hasColumn, withSource } from '../table/source.js';
import type { ServedModel } from './served-model.js';
import { storedId } from './store/bodies.js';
import { fileUnder } from './store/entities.js';
import { logPastPayments, type PastPayment } from './store/past-payments.js';
import type { Store } from './store/store.js';

const ROWS_A_COMMIT = 10_000;
/** The file's end is read at this rank, so that a few wrong clocks cannot cut all the other rows off. */
const END_RANK = 0.99;

/**
 * Logs the rows of a file that are recent enough to count as history, with their labels. Rows that the store has, or
 * has erased, are skipped, so every start may give the same file. Returns notes for the operator.
 */
export async function importHistory(
  store: Store,
  served: ServedModel,
  files: readonly string[],
  reading: Partial<ReadOptions>,
  run: Run,
): Promise<string[]> {
  const { columns, roles, history } = served.model;
  if (!history || served.historyColumns.length === 0 || roles.time === undefined) {
    return ['This model uses no entity history, so --history was not read.'];
  }
  const needed = columnsOfPlan({ ...history, gaps: [] });
  const { types, table, warnings } = await withSource(files, reading, run, async (source) => {
    const present = columns.filter(({ name }) => needed.includes(name) || hasColumn(source, name));
    return { types: present, table: await source.read(present), warnings: source.warnings };
  });
  const times = numbersOf(table, roles.time);
  const from = quantiles(times, [END_RANK])[0] - served.layout.reach;
  const rows = indexesWhere(table.rows, (row) => times[row] > from).sort((a, b) => times[a] - times[b] || a - b);
  if (rows.length === 0) throw new InputError(`No row of ${files.join(', ')} has a time in "${roles.time}".`);
  const paymentAt = paymentReader(store, served, table, types);
  await fileUnder(store, served.entityColumns);
  let added = 0;
  for (let done = 0; done < rows.length; done += ROWS_A_COMMIT) {
    const some = Array.from(rows.subarray(done, done + ROWS_A_COMMIT), (row) => paymentAt(row, times[row]));
    added += await logPastPayments(store, some);
    await breathe(run, { stage: 'Storing history', done, total: rows.length });
  }
  const [first, last] = [rows[0], rows[rows.length - 1]].map((row) =>
    fromMilliseconds(times[row], timeUnitOf(served.model)),
  );
  return [
    ...warnings,
    `History: ${countOf(rows.length, 'row')} from ${first} to ${last}, ${formatNumber(added)} of them new.`,
  ];
}

function paymentReader(store: Store, served: ServedModel, table: Table, types: readonly ColumnType[]) {
  const { roles, labelDelay } = served.model;
  const readerOf = rowReader({ table }, undefined);
  const isLabelled = types.some(({ name }) => name === roles.label);
  const uses = new Map<string, number>();
  return (row: number, time: number): PastPayment => {
    const read = readerOf(row);
    const numberIn = (column: string | undefined): number => Number(column && read(column));
    const transaction: Record<string, unknown> = {};
    for (const { name, kind, unit } of types) {
      const value = read(name);
      if (!Number.isNaN(value)) transaction[name] = kind === 'time' ? fromMilliseconds(value as number, unit) : value;
    }
    const body = served.bodyOf(transaction);
    const givenId = roles.id && transaction[roles.id];
    const id =
      givenId === undefined ? `history-${store.hash(JSON.stringify(body))}` : storedId(givenId, `${roles.id}`, store);
    // A batch counts every row, also where two share an id.
    const use = (uses.get(id) ?? 0) + 1;
    uses.set(id, use);
    const value = isLabelled ? numberIn(roles.label) : 0;
    const reported = Number.isNaN(numberIn(roles.labelTime)) ? time + labelDelay : numberIn(roles.labelTime);
    const label = value === 1 ? { label: 1, known_at: Math.max(time, reported) } : { label: null, known_at: time };
    return { id: use > 1 ? `${id}#${use}` : id, time, body, label: value === 0 ? undefined : label };
  };
}
