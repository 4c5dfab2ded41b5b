import { foldCase } from '../../../core/match-key.js';
import type { Engine } from '../engines/engine.js';
import { labelsOf, outcomesOf } from '../labels/read.js';
import type { Body } from '../payments/bodies.js';
import type { Sealer } from '../privacy/sealing.js';
import type { Database, EntityEventRow, PaymentRow } from '../tables.js';

/** What an entity is filed under. It is a keyed hash, so the index holds nothing of the customer. */
export function entityName({ hashValue }: Sealer, column: string, value: string | number): string {
  return hashValue(column, typeof value === 'string' ? foldCase(value) : value);
}

/** The same, but for an e-mail address with capitals. That is filed as spelled too, for models that read it so. */
export function spelledName({ hashValue }: Sealer, column: string, value: string | number): string {
  return hashValue(column, value);
}

export function entitiesIn(sealer: Sealer, body: Body, columns: readonly string[]): string[] {
  const entities: string[] = [];
  for (const column of columns) {
    if (!Object.hasOwn(body, column)) continue;
    entities.push(entityName(sealer, column, body[column]));
    if (isChangedByFolding(body[column])) entities.push(spelledName(sealer, column, body[column]));
  }
  return entities;
}

export const isChangedByFolding = (value: unknown): value is string =>
  typeof value === 'string' && foldCase(value) !== value;

/** What to lock before changing stored payments or their labels. */
export function locksOfStored(sealer: Sealer, payments: Iterable<PaymentRow>, columns: readonly string[]): string[] {
  return [...payments].flatMap(({ id, body }) => [id, ...entitiesIn(sealer, JSON.parse(body), columns)]);
}

/** The rows that file an event, which is the payment itself or news of it, under each entity. */
export function filing(
  entities: readonly string[],
  { sequence: payment, time }: Pick<PaymentRow, 'sequence' | 'time'>,
  sequence = payment,
): EntityEventRow[] {
  return entities.map((entity) => ({ entity, sequence, payment, time }));
}

/** The rows that file these payments, and all their labels and outcomes, under the entities in `columns`. */
export async function filingOfStored(
  store: Engine & Sealer,
  db: Database,
  payments: PaymentRow[],
  columns: readonly string[],
) {
  const labels = await labelsOf(store, db, payments);
  const outcomes = await outcomesOf(store, db, payments);
  return payments.flatMap((payment) => {
    const entities = entitiesIn(store, JSON.parse(payment.body), columns);
    const events = [payment, ...(labels.get(payment.sequence) ?? []), ...(outcomes.get(payment.sequence) ?? [])];
    return events.flatMap(({ sequence }) => filing(entities, payment, sequence));
  });
}

/** An entity's latest payments up to a sequence, the newest first. */
export async function paymentsOfEntity(
  store: Engine,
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
