import { breathe } from '../../core/run.js';
import type { Body } from './bodies.js';
import { queryWith } from './engine.js';
import { labelsOf } from './label-rows.js';
import { paymentsAfter } from './payments.js';
import type { Sealer } from './sealing.js';
import { readSettings, writeSetting } from './settings.js';
import type { Store } from './store.js';
import type { Database, EntityEventRow, PaymentRow } from './tables.js';

/** What an entity is filed under. It is a keyed hash, so the index holds nothing of the customer. */
export function entityName({ hash }: Sealer, column: string, value: string | number): string {
  return hash(`${column.length}:${column}${value}`);
}

export function entitiesIn(sealer: Sealer, body: Body, columns: readonly string[]): string[] {
  return columns
    .filter((column) => Object.hasOwn(body, column))
    .map((column) => entityName(sealer, column, body[column]));
}

/** The rows that file an event, which is the payment itself or one of its labels, under each entity. */
export function filing(
  entities: readonly string[],
  { sequence: payment, time }: Pick<PaymentRow, 'sequence' | 'time'>,
  sequence = payment,
): EntityEventRow[] {
  return entities.map((entity) => ({ entity, sequence, payment, time }));
}

/** The rows that file these payments, and all their labels, under the entities in `columns`. */
export async function filingOfStored(store: Store, db: Database, payments: PaymentRow[], columns: readonly string[]) {
  const labels = await labelsOf(store, db, payments);
  return payments.flatMap((payment) => {
    const entities = entitiesIn(store, JSON.parse(payment.body), columns);
    const events = [payment, ...(labels.get(payment.sequence) ?? [])];
    return events.flatMap(({ sequence }) => filing(entities, payment, sequence));
  });
}

/** Makes sure that every event, past and future, is filed under the entities in `columns`. Others may go on writing. */
export async function fileUnder(store: Store, columns: readonly string[]): Promise<void> {
  const { filedColumns = [] } = await readSettings(store.db);
  const added = columns.filter((column) => !filedColumns.includes(column));
  if (added.length === 0) return;
  const addTo = (name: 'entityColumns' | 'filedColumns') =>
    store.write('all', (transaction, settings) =>
      writeSetting(transaction, name, [...new Set([...(settings[name] ?? []), ...added])]),
    );
  await addTo('entityColumns');
  for (let after: number | undefined = 0; after !== undefined; await breathe({})) {
    const from: number = after;
    after = await store.write(
      () => [],
      async (transaction) => {
        const payments = await paymentsAfter(transaction, from);
        const rows = await filingOfStored(store, transaction, payments, added);
        await store.index.add(transaction, rows);
        return payments.at(-1)?.sequence;
      },
    );
  }
  await addTo('filedColumns');
}

/** An entity's latest payments up to a sequence, the newest first. */
export async function paymentsOfEntity(
  store: Store,
  db: Database,
  entity: string,
  limit: number,
  last = Number.MAX_SAFE_INTEGER,
): Promise<PaymentRow[]> {
  await store.index.refresh(db);
  const latest = db
    .selectFrom('entity_events')
    .select('sequence')
    .where('entity', '=', entity)
    .where('sequence', '<=', last)
    .whereRef('sequence', '=', 'payment')
    .orderBy('sequence', 'desc')
    .limit(limit);
  return db.selectFrom('payments').selectAll().where('sequence', 'in', latest).orderBy('sequence', 'desc').execute();
}

/** The part of an entity's log that a process lacks: events after a sequence, about payments after a time. */
export type Gap = readonly [entity: string, after: number, from: number];

export interface LoggedEvent extends EntityEventRow, Pick<PaymentRow, 'body' | 'action'> {
  readonly label: number | null;
  /** Null for a payment. */
  readonly known_at: number | null;
}

const PAGE_EVENTS = 10_000;
const EVENT_COLUMNS = [
  'events.entity',
  'events.sequence',
  'events.payment',
  'events.time',
  'body',
  'action',
  'label',
  'known_at',
] as const;

/** The events in these gaps, in pages, each entity's in stored order. */
export async function* eventsIn(store: Store, db: Database, gaps: readonly Gap[]): AsyncGenerator<LoggedEvent[]> {
  if (gaps.length === 0) return;
  await store.index.refresh(db);
  const statement = `select ${EVENT_COLUMNS} from ${store.elements} cross join entity_events as events
    join payments on payments.sequence = events.payment left join labels on labels.sequence = events.sequence
    where events.entity = value->>0 and events.sequence > cast(value->>1 as bigint)
      and events.time > cast(value->>2 as double precision) limit ${PAGE_EVENTS}`;
  const events = await queryWith<LoggedEvent>(db, statement, gaps);
  if (events.length < PAGE_EVENTS) yield events.sort((a, b) => a.sequence - b.sequence);
  else for (const gap of gaps) yield* pagesOf(db, gap);
}

async function* pagesOf(db: Database, [entity, after, from]: Gap): AsyncGenerator<LoggedEvent[]> {
  for (;;) {
    const page = await db
      .selectFrom('entity_events as events')
      .innerJoin('payments', 'payments.sequence', 'events.payment')
      .leftJoin('labels', 'labels.sequence', 'events.sequence')
      .select(EVENT_COLUMNS)
      .where('entity', '=', entity)
      .where('events.sequence', '>', after)
      .where('events.time', '>', from)
      .orderBy('events.sequence')
      .limit(PAGE_EVENTS)
      .execute();
    yield page;
    if (page.length < PAGE_EVENTS) return;
    after = page[page.length - 1].sequence;
  }
}
