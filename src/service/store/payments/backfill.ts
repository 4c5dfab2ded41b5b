import type { ColumnType, Schema } from '../../../core/schema.js';
import { definitionOf, givenColumns, ratesIn } from '../../../model/computed.js';
import { pagesOf } from '../engines/pages.js';
import { entitiesIn } from '../entities/entities.js';
import { outdateEntities } from '../entities/outdated.js';
import { paced, SLICE_ROWS } from '../pacing.js';
import { readSettings, writeSetting } from '../settings.js';
import type { Store } from '../store.js';
import type { PaymentRow } from '../tables.js';
import { type Body, bodyMaker } from './bodies.js';
import { asPaid, isConverted } from './computed-fields.js';
import { latestPayments, paymentsAfter } from './payments.js';
import { rewritePayments } from './rewriting.js';

/** A process that follows another's promotion has decided at most about so many with the old model by then. */
const LATE_PAYMENTS = 5000;
/** What may follow a column's meaning in the settings. An unused one may come back with another meaning. */
const UNUSED = ' unused';
const bare = (meaning: string): string => meaning.replace(UNUSED, '');

/**
 * Gives the stored payments the computed columns of a model, so that its history starts full. Call it before the model
 * serves. Call what it returns afterwards, for the payments that the model before it decided meanwhile.
 */
export async function backfill(store: Store, schema: Schema): Promise<() => Promise<unknown>> {
  const { columns, wanted, known, changed, redefined } = await computedColumnsOf(store, schema);
  const [latest] = await latestPayments(store.db, 1, Number.MAX_SAFE_INTEGER);
  const last =
    changed.length > 0
      ? await rewriteAfter(store, 0, completer(store, schema, changed, redefined))
      : Math.max(1, (latest?.sequence ?? 0) - LATE_PAYMENTS);
  if (JSON.stringify(known) !== JSON.stringify(wanted)) {
    await store.write('all', (db) => writeSetting(db, 'computedColumns', wanted));
  }
  return async () => columns.length > 0 && rewriteAfter(store, last, completer(store, schema, columns, []));
}

/** Returns a function that gives a body the computed columns of a model that is not in service, if it lacks any. */
export async function bodyCompleter(store: Store, schema: Schema): Promise<((body: Body) => Body) | undefined> {
  const { changed, redefined } = await computedColumnsOf(store, schema);
  return changed.length > 0 ? completer(store, schema, changed, redefined) : undefined;
}

/** A schema's computed columns, against those that the stored payments have. */
async function computedColumnsOf({ db }: Store, schema: Schema) {
  const columns = schema.columns.filter(({ computed }) => computed);
  const { computedColumns: known = {} } = await readSettings(db);
  const wanted = Object.fromEntries([
    ...Object.entries(known).map(([name, meaning]) => [name, bare(meaning) + UNUSED]),
    ...columns.map((column) => [column.name, meaningOf(column)]),
  ]);
  const changed = columns.filter(({ name }) => known[name] !== wanted[name]);
  const redefined = changed.filter(
    (column) => known[column.name] !== undefined && bare(known[column.name]) !== meaningOf(column),
  );
  return { columns, wanted, known, changed, redefined };
}

/** Newer rates leave a column's meaning as it is, and so every amount as it was converted. */
function meaningOf(column: ColumnType): string {
  const inputs = column.computed?.inputs.filter(({ computed }) => computed).map(meaningOf) ?? [];
  return [definitionOf(column), ratesIn([column])?.base, ...inputs].join();
}

/** Returns a function that adds `columns` to a body that lacks them, and replaces those that are `redefined`. */
function completer(store: Store, schema: Schema, columns: readonly ColumnType[], redefined: readonly ColumnType[]) {
  const bodyOf = bodyMaker(schema, store);
  const empty = Object.fromEntries(givenColumns(columns).map(({ name }) => [name, null]));
  const amount = schema.columns.find(isConverted)?.name;
  return (body: Body): Body => {
    const paid = amount === undefined ? {} : { [amount]: body[asPaid(amount)] ?? body[amount] ?? null };
    const fresh = bodyOf({ ...empty, ...body, ...paid });
    const completed = { ...body };
    for (const column of columns) {
      const names = isConverted(column) ? [asPaid(column.name), column.name] : [column.name];
      if (Object.hasOwn(body, names[0]) && !redefined.includes(column)) continue;
      for (const name of names) completed[name] = fresh[name];
    }
    return completed;
  };
}

/** Returns the last sequence that it met. */
async function rewriteAfter(store: Store, first: number, complete: (body: Body) => Body): Promise<number> {
  const rewrite = (payment: PaymentRow) => ({ ...payment, body: JSON.stringify(complete(JSON.parse(payment.body))) });
  const slice = (after: number) =>
    store.write('all', async (db, { entityColumns = [] }) => {
      const payments = await paymentsAfter(db, after, SLICE_ROWS);
      const stale = payments.filter((payment) => rewrite(payment).body !== payment.body);
      const moved = await rewritePayments(store, db, stale, entityColumns, rewrite);
      // From the start, no process holds history for the model yet.
      const held = first === 0 ? [] : stale.flatMap(({ body }) => entitiesIn(store, JSON.parse(body), entityColumns));
      if (moved.length + held.length > 0) await outdateEntities(store, db, [...moved, ...held]);
      return payments;
    });
  let last = first;
  for await (const page of pagesOf(SLICE_ROWS, (after) => paced(() => slice(after)), first))
    last = page[page.length - 1].sequence;
  return last;
}
