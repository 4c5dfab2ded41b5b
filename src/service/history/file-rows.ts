import type { Context } from '../../core/context.js';
import type { ColumnType, Roles } from '../../core/schema.js';
import { numbersOf, type Table } from '../../core/table.js';
import { fromMilliseconds } from '../../core/time.js';
import type { ReadValue } from '../../features/encode.js';
import { knownFrom } from '../../features/history/known-from.js';
import { outcomesOfRows } from '../../features/history/past-outcomes.js';
import { rowReader } from '../../model/batch.js';
import type { ReadOptions } from '../../table/options.js';
import { hasColumn, type Source } from '../../table/source.js';
import { type Chargebacks, readChargebacks } from '../../workflows/input/chargeback-file.js';
import { chargedLabels } from '../../workflows/input/chargebacks.js';
import type { ServedModel } from '../models/served-model.js';
import { type Body, storedId } from '../store/payments/bodies.js';
import type { PastPayment } from '../store/payments/past-payments.js';
import { formerBodiesMaker } from '../store/privacy/resealing.js';
import type { Sealer } from '../store/privacy/sealing.js';
import type { StoreSettings } from '../store/settings.js';
import type { Store } from '../store/store.js';
import { type HistoryFile, hashId } from './history-file.js';
import { tablesOfPages } from './reordered-rows.js';

export interface PastFiles extends Partial<ReadOptions> {
  readonly history?: readonly string[];
  readonly chargebacks?: string;
  readonly join?: string[];
}

/** Some rows of a history file, by their numbers, and each as a payment unless the store has dealt with its time. */
export interface FilePage {
  readonly rows: Int32Array;
  readonly table: Table;
  readonly payments: readonly (PastPayment | undefined)[];
}

export const ROWS_A_PAGE = 10_000;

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

/** Reads these rows of the file, which must be in the order of their times. */
export async function* pagesOfFile(
  store: Store,
  served: ServedModel,
  file: HistoryFile,
  rows: Int32Array,
  chargebacks: Chargebacks | undefined,
  settings: StoreSettings,
): AsyncGenerator<FilePage> {
  const { source, types, idColumns, times } = file;
  const pages = Array.from({ length: Math.ceil(rows.length / ROWS_A_PAGE) }, (_, page) =>
    rows.subarray(page * ROWS_A_PAGE, (page + 1) * ROWS_A_PAGE),
  );
  // The stage of the progress is the caller's.
  const read = (columns: readonly ColumnType[]) => tablesOfPages(source.chunks(columns, {}), pages);
  // They may have other types than the model gives them today, so they are read apart.
  const identities = idColumns && read(idColumns.filter(({ name }) => hasColumn(source, name)));
  const numbered = idNumberer(file, served.model.roles);
  let page = 0;
  try {
    for await (const table of read(types)) {
      const identity: Table = (await identities?.next())?.value ?? table;
      const paymentAt = paymentReader(store, served, { ...file, table, identity, numbered }, chargebacks, settings);
      const own = pages[page++];
      yield { rows: own, table, payments: Array.from(own, (row, at) => paymentAt(at, times[row])) };
    }
  } finally {
    await identities?.return(undefined);
  }
}

interface PageInHand extends HistoryFile {
  readonly table: Table;
  /** The same rows' values in the `idColumns`. */
  readonly identity: Table;
  readonly numbered: ReturnType<typeof idNumberer>;
}

function paymentReader(
  store: Store,
  served: ServedModel,
  file: PageInHand,
  chargebacks: Chargebacks | undefined,
  settings: StoreSettings,
) {
  const { roles } = served.model;
  const readerOf = rowReader({ table: file.table }, undefined);
  const identityOf = rowReader({ table: file.identity }, undefined);
  const labelAt = labelReader(served, file, chargebacks);
  const outcomesAt = served.model.history && outcomesOfRows(file.table, served.model.history);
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
    const id = file.numbered(
      hasId ? storedId(givenId, `${roles.id}`, store) : idOfRow(store, file.idColumns ?? [], identityOf(row)),
      givenId,
      time,
    );
    if (time < (settings.prunedBefore ?? time) || (!hasId && isEarlyHistory(settings, time))) return undefined;
    const body = () => {
      const fields = fieldsAt(row);
      return served.bodyOf(fields, fields);
    };
    const outcomes = outcomesAt?.(row, time) ?? [];
    const aliases = hasId ? [] : earlyIdsOf(store, settings, () => formerBodies(fieldsAt(row)));
    return { id, aliases, time, body, label: labelAt(row, time), outcomes };
  };
}

/** A batch counts every row, also where two share an id. Returns a function that gives the second as ID#2, and so on. */
function idNumberer({ repeatedIds, idColumns }: HistoryFile, roles: Roles) {
  const [given, made] = [new Map<string, number>(), new Map<string, number>()];
  // Ids that are made from the time, among other values, repeat only while it stands still.
  const holdsTime = idColumns?.some(({ name }) => name === roles.time);
  let madeAt = Number.NaN;
  return (id: string, givenId: ReturnType<ReadValue>, time: number): string => {
    if (givenId !== undefined && !repeatedIds.has(hashId(`${givenId}`))) return id;
    if (holdsTime && time !== madeAt) made.clear();
    madeAt = time;
    const uses = givenId === undefined ? made : given;
    const use = (uses.get(id) ?? 0) + 1;
    uses.set(id, use);
    return use > 1 ? `${id}#${use}` : id;
  };
}

function labelReader({ model }: ServedModel, { table, types }: PageInHand, chargebacks: Chargebacks | undefined) {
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
