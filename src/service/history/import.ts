import { indexesWhere } from '../../core/arrays.js';
import { type Context, createContext } from '../../core/context.js';
import { InputError } from '../../core/errors.js';
import { quantiles } from '../../core/quantiles.js';
import { breathe, type Run } from '../../core/run.js';
import { timeUnitOf } from '../../core/schema.js';
import type { Table } from '../../core/table.js';
import { fromMilliseconds } from '../../core/time.js';
import { byTime } from '../../core/time-order.js';
import { countOf, formatNumber } from '../../core/wording.js';
import { withTransactionSource } from '../../table/added/transaction-source.js';
import type { Source } from '../../table/source.js';
import type { Chargebacks } from '../../workflows/input/chargeback-file.js';
import { recordChargebacks } from '../labels/chargebacks.js';
import type { ServedModel } from '../models/served-model.js';
import { fileUnder } from '../store/entities/file-under.js';
import { insertPastPayments } from '../store/payments/past-payments.js';
import { storedPresent } from '../store/payments/payments.js';
import { Resealer } from '../store/privacy/resealing.js';
import { readSettings } from '../store/settings.js';
import type { Store } from '../store/store.js';
import { chargebacksOf, type PastFiles, pagesOfFile, ROWS_A_PAGE } from './file-rows.js';
import { surveyHistoryFile } from './history-file.js';
import { type Pace, packHistory } from './packing.js';

const ROWS_A_SETTLING = 100 * ROWS_A_PAGE;
/** The file's end is read at this rank, so that a few wrong clocks cannot move it. */
const END_RANK = 0.99;

/**
 * Logs the rows of a history file with their labels, and the chargebacks of another. What the store has, or has
 * removed, is skipped, so every start may give the same files. Returns notes for the operator.
 */
export async function importHistory(store: Store, served: ServedModel, given: PastFiles, run: Run): Promise<string[]> {
  const context = createContext(run);
  await fileUnder(store, served.entityColumns);
  const importFrom = async (source?: Source): Promise<string[]> => {
    const chargebacks = await chargebacksOf(given, served, source, context);
    return [
      ...(source ? [await importPayments(store, served, source, chargebacks, context)] : []),
      ...(chargebacks ? [await recordChargebacks(store, served.layout, chargebacks)] : []),
    ];
  };
  const notes = await (given.history ? withTransactionSource(given.history, given, context, importFrom) : importFrom());
  const slice: Pace['slice'] = (work) => breathe(context).then(work);
  if (given.history) await packHistory(store, served, { samples: 200, packs: 32, slice });
  return [...context.warnings, ...notes];
}

/** `onRow` is told the id under which the store holds each row. */
export async function importPayments(
  store: Store,
  served: ServedModel,
  source: Source,
  chargebacks: Chargebacks | undefined,
  context: Context,
  onRow?: (row: number, id: string) => void,
): Promise<string> {
  const { time } = served.model.roles;
  if (time === undefined) return 'This model knows no time, so --history was not read.';
  const file = await surveyHistoryFile(store, served, source);
  for (const warning of source.warnings) context.warn(warning);
  const { times } = file;
  const rows = indexesWhere(times.length, (row) => !Number.isNaN(times[row])).sort(byTime(times));
  if (rows.length === 0) throw new InputError(`No row of ${source.files.join(', ')} has a time in "${time}".`);
  const present = Math.max(
    quantiles(times, [END_RANK])[0],
    (await storedPresent(store.db)) ?? Number.NEGATIVE_INFINITY,
  );
  const resealer = new Resealer(store);
  let [done, added] = [0, 0];
  for await (const page of pagesOfFile(store, served, file, rows, chargebacks, await readSettings(store.db))) {
    await resealer.meet(entityValuesOf(page.table, served.entityColumns), served.model.roles);
    const payments = page.payments.flatMap((payment, at) => {
      if (payment) onRow?.(page.rows[at], payment.id);
      return payment ?? [];
    });
    added += await insertPastPayments(store, payments, Math.min(present, Date.now()));
    done += page.rows.length;
    if (added > 0 && (done === rows.length || done % ROWS_A_SETTLING === 0)) await store.index.settle(store.db);
    await breathe(context, { stage: 'Storing history', done, total: rows.length });
  }
  const [first, last] = [rows[0], rows[rows.length - 1]].map((row) =>
    fromMilliseconds(times[row], timeUnitOf(served.model)),
  );
  return `History: ${countOf(rows.length, 'row')} from ${first} to ${last}, ${formatNumber(added)} of them new.`;
}

/** Each value of each entity column, as a transaction that holds nothing else. */
function* entityValuesOf({ columns }: Table, entities: readonly string[]) {
  for (const column of columns) {
    if (column.kind !== 'text' || !entities.includes(column.name)) continue;
    for (const level of column.levels) yield { [column.name]: level };
  }
}
