import type { Context } from '../../core/context.js';
import type { ColumnType, Roles } from '../../core/schema.js';
import { numbersOf, type Table } from '../../core/table.js';
import { fromMilliseconds } from '../../core/time.js';
import type { ReadValue } from '../../features/encode.js';
import { knownFrom } from '../../features/history/known-from.js';
import { outcomesOfRows } from '../../features/history/past-outcomes.js';
import { columnsOfPlan } from '../../features/history/plan.js';
import { rowReader } from '../../model/batch.js';
import { givenColumns, isDerived } from '../../model/computed.js';
import type { ReadOptions } from '../../table/options.js';
import { hasColumn, type Source } from '../../table/source.js';
import { type Chargebacks, readChargebacks } from '../../workflows/input/chargeback-file.js';
import { chargedLabels } from '../../workflows/input/chargebacks.js';
import type { ServedModel } from '../models/served-model.js';
import type { StoreLayout } from '../store/models/layouts.js';
import { asSpelled, type Body, storedId } from '../store/payments/bodies.js';
import type { PastPayment } from '../store/payments/past-payments.js';
import { formerBodiesMaker } from '../store/privacy/resealing.js';
import type { Sealer } from '../store/privacy/sealing.js';
import { type StoreSettings, writeSetting } from '../store/settings.js';
import type { Store } from '../store/store.js';

export interface PastFiles extends Partial<ReadOptions> {
  readonly history?: readonly string[];
  readonly chargebacks?: string;
  readonly join?: string[];
}

interface HistoryFile {
  readonly table: Table;
  readonly types: readonly ColumnType[];
  /** For rows that have no id: the columns that stand in for one, and their values. */
  readonly identity?: { readonly columns: readonly ColumnType[]; readonly table: Table };
}

/** A file that names no row of the history may still name decided payments, by their ids. */
export async function chargebacksOf(
  given: PastFiles,
  { model }: ServedModel,
  history: Source | undefined,
  context: Context,
) {
  if (!given.chargebacks) return undefined;
  const ofHistory = history && (await readChargebacks(given.chargebacks, model, given, context, [history]));
  return ofHistory?.size ? ofHistory : readChargebacks(given.chargebacks, model, given, context, []);
}

export async function readHistoryFile(
  store: Store,
  { model, layout }: ServedModel,
  source: Source,
): Promise<HistoryFile> {
  const { columns, roles, history } = model;
  const needed = [roles.time, ...(history ? columnsOfPlan({ ...history, gaps: [] }) : [])];
  const wanted = columns.filter(({ name }) => needed.includes(name) || hasColumn(source, name));
  // The amount is stored as paid too, so it is read that way, and converted here only to name a row with no rate.
  const converted = wanted.filter((type) => type.computed && !isDerived(type));
  if (converted.length > 0) await source.read(converted);
  const types = [...givenColumns(wanted), ...wanted.filter(isDerived)].map(asSpelled);
  const table = await source.read(types);
  const ids = table.columns.find(({ name }) => name === roles.id);
  if (ids?.kind === 'text' && !ids.codes.includes(-1)) return { table, types };
  const idColumns = await idColumnsOf(store, layout, types);
  const identifying = await source.read(idColumns.filter(({ name }) => hasColumn(source, name)));
  return { table, types, identity: { columns: idColumns, table: identifying } };
}

/** Gives a row as a payment, or undefined if the store has dealt with its time already. Give rows in order. */
export function paymentReader(
  store: Store,
  served: ServedModel,
  file: HistoryFile,
  chargebacks: Chargebacks | undefined,
  settings: StoreSettings,
) {
  const { roles } = served.model;
  const readerOf = rowReader({ table: file.table }, undefined);
  const identityOf = rowReader({ table: file.identity?.table ?? file.table }, undefined);
  const labelAt = labelReader(served, file, chargebacks);
  const outcomesAt = served.model.history && outcomesOfRows(file.table, served.model.history);
  const useOf = useCounter(file, roles);
  const formerBodies = formerBodiesMaker(served.layout, store);
  const fieldsAt = (row: number) => {
    const read = readerOf(row);
    const fields: Record<string, unknown> = {};
    for (const { name, kind, unit } of file.types) {
      const value = read(name);
      if (!Number.isNaN(value)) fields[name] = kind === 'time' ? fromMilliseconds(value as number, unit) : value;
    }
    return fields;
  };
  return (row: number, time: number): PastPayment | undefined => {
    const givenId = roles.id && readerOf(row)(roles.id);
    const hasId = givenId !== undefined;
    const id = hasId
      ? storedId(givenId, `${roles.id}`, store)
      : idOfRow(store, file.identity?.columns ?? [], identityOf(row));
    // A batch counts every row, also where two share an id.
    const use = useOf(row, id, time);
    if (time < (settings.prunedBefore ?? time) || (!hasId && isEarlyHistory(settings, time))) return undefined;
    const body = () => {
      const fields = fieldsAt(row);
      return served.bodyOf(fields, fields);
    };
    const outcomes = outcomesAt?.(row, time) ?? [];
    const aliases = hasId ? [] : earlyIdsOf(store, settings, () => formerBodies(fieldsAt(row)));
    return { id: use > 1 ? `${id}#${use}` : id, aliases, time, body, label: labelAt(row, time), outcomes };
  };
}

/** Returns a function that says how many rows so far have had a row's id. A map of every id would outweigh the file. */
function useCounter({ table, identity }: HistoryFile, roles: Roles): (row: number, id: string, time: number) => number {
  const ids = table.columns.find(({ name }) => name === roles.id);
  const { codes = [], levels = [] } = ids?.kind === 'text' ? ids : {};
  const given = new Int32Array(levels.length);
  // Ids that are made from the time, among other values, repeat only while it stands still.
  const holdsTime = identity?.columns.some(({ name }) => name === roles.time);
  let [made, madeAt] = [new Map<string, number>(), Number.NaN];
  return (row, id, time) => {
    if (codes[row] >= 0) return ++given[codes[row]];
    if (holdsTime && time !== madeAt) [made, madeAt] = [new Map(), time];
    const use = (made.get(id) ?? 0) + 1;
    made.set(id, use);
    return use;
  };
}

function labelReader({ model }: ServedModel, { table, types }: HistoryFile, chargebacks: Chargebacks | undefined) {
  const { roles, labelDelay } = model;
  const has = (column: string | undefined): column is string => types.some(({ name }) => name === column);
  const [given, reported] = [roles.label, roles.labelTime].map((name) =>
    has(name) ? numbersOf(table, name) : undefined,
  );
  const { labels, knownAt } =
    chargebacks && has(roles.id) ? chargedLabels(table, roles, chargebacks) : { labels: given, knownAt: reported };
  return (row: number, time: number): PastPayment['label'] => {
    if (!labels || labels[row] === 0) return undefined;
    if (labels[row] !== 1) return { label: null, known_at: time };
    return { label: 1, known_at: knownFrom(time, knownAt?.[row], labelDelay) };
  };
}

/**
 * The columns whose values stand in for the id that a history file lacks. The first such file settles them, so that a
 * row keeps its id under any later model.
 */
function idColumnsOf(store: Store, { roles }: StoreLayout, present: readonly ColumnType[]) {
  const unfit = [roles.id, roles.label, roles.labelTime, ...roles.leftOut.map(({ column }) => column)];
  return store.write('all', async (db, { historyIdColumns }) => {
    if (historyIdColumns) return historyIdColumns;
    const columns = present.filter(({ name }) => !unfit.includes(name));
    await writeSetting(db, 'historyIdColumns', columns);
    return columns;
  });
}

function idOfRow({ hash }: Sealer, columns: readonly ColumnType[], read: ReadValue): string {
  return `history-${hash(JSON.stringify(columns.map(({ name }) => read(name))))}`;
}

/** Whether schema 1 dealt with a row of this time that has no id: it stored every row of a stretch of time. */
function isEarlyHistory({ earlyHistory }: StoreSettings, time: number): boolean {
  const [first, last] = earlyHistory?.span ?? [];
  return time >= (first ?? Number.POSITIVE_INFINITY) && time <= (last ?? Number.NEGATIVE_INFINITY);
}

/** The ids that schema 1 gave such a row under each of its models. They find a row erased from either end of the stretch. */
function earlyIdsOf({ hash }: Sealer, { earlyHistory }: StoreSettings, bodies: () => Body[]): string[] {
  const texts = earlyHistory
    ? bodies().flatMap((body) => earlyHistory.columnOrders.map((names) => JSON.stringify(body, names)))
    : [];
  return Array.from(new Set(texts), (text) => `history-${hash(text)}`);
}
