import { type Schema, timeUnitOf } from '../../core/schema.js';
import { listsHolding } from '../lists/items.js';
import { Refusal } from '../refusal.js';
import { entityName, paymentsOfEntity } from '../store/entities/entities.js';
import type { Body } from '../store/payments/bodies.js';
import { paymentsBySequence } from '../store/payments/payments.js';
import type { Store } from '../store/store.js';
import type { Database, EntityEventRow } from '../store/tables.js';
import { cursorOf, placeOf } from './paging.js';
import { showEntity, showPayments } from './payments.js';
import type { EntityTimeline, PaymentDetail, ShownEntity, ShownPayment } from './shapes.js';

/** The index is in order of arrival, so a timeline is put in order of time this many payments at once. */
const STRETCH = 5000;
const NEARBY = 1000;
const NEIGHBOURS = 5;

interface TimedPayment {
  readonly sequence: number;
  readonly time: number;
}

const isPayment = ({ sequence, payment }: Pick<EntityEventRow, 'sequence' | 'payment'>): boolean =>
  sequence === payment;

const latestFirst = (a: TimedPayment, b: TimedPayment): number => b.time - a.time || b.sequence - a.sequence;

/** The column and the stored value that a key stands for. Only its payments know, so an erased entity has none. */
export async function entityOf(store: Store, key: string): Promise<{ column: string; value: string | number }> {
  const [payment] = await paymentsOfEntity(store, store.db, key, 1);
  const body: Body = JSON.parse(payment?.body ?? '{}');
  const column = Object.keys(body).find((name) => entityName(store, name, body[name]) === key);
  if (column === undefined) throw new Refusal(404, 'There is no such entity.', 'It may have been erased.');
  return { column, value: body[column] };
}

/** A page of an entity's payments, the latest first. */
export async function timelineOf(
  store: Store,
  schema: Schema,
  key: string,
  { limit, after }: { limit: number; after?: string },
): Promise<EntityTimeline> {
  const { column, value } = await entityOf(store, key);
  const [top = Number.MAX_SAFE_INTEGER, time = Number.MAX_SAFE_INTEGER, sequence = 0] = placeOf(after);
  const read = await eventsBeside(store.db, key, '<=', Number.isSafeInteger(top) ? top : 0, STRETCH + 1);
  const stretch = read.slice(0, STRETCH).filter(isPayment);
  const left = stretch.filter((moment) => latestFirst(moment, { time, sequence }) > 0).sort(latestFirst);
  const page = left.slice(0, limit);
  const last = page[page.length - 1];
  const nextStretch = read[STRETCH] && cursorOf(read[STRETCH].sequence, Number.MAX_SAFE_INTEGER);
  return {
    ...showEntity(store, column, value),
    timeUnit: timeUnitOf(schema),
    lists: await listsHolding(store, value, timeUnitOf(schema)),
    count: stretch.length,
    isBusy: read.length > STRETCH,
    payments: await showBySequence(store, schema, page),
    next: left.length > limit ? cursorOf(read[0].sequence, last.time, last.sequence) : nextStretch,
  };
}

/** A payment, and what each of its entities did just before and just after it. */
export async function paymentDetail(store: Store, schema: Schema, sequence: number): Promise<PaymentDetail> {
  const [payment] = await showBySequence(store, schema, [{ sequence }]);
  if (!payment) throw new Refusal(404, `There is no payment ${sequence}.`, 'It may have been erased.');
  await store.index.refresh(store.db);
  const around = async (entity: ShownEntity) => {
    const sides = (['<=', '>'] as const).map((side) => eventsBeside(store.db, entity.key, side, sequence, NEARBY));
    const moments = (await Promise.all(sides)).flat().filter(isPayment).sort(latestFirst);
    const place = moments.findIndex((moment) => moment.sequence === sequence);
    const [from, to] = [Math.max(0, place - NEIGHBOURS), place + 1 + NEIGHBOURS];
    const payments = await showBySequence(store, schema, moments.slice(from, to));
    return { ...entity, payments, hasLater: from > 0, hasEarlier: to < moments.length };
  };
  const recent = await Promise.all(payment.entities.map(around));
  const caseTotals = payment.case === undefined ? undefined : await totalsOfCase(store.db, payment.case);
  return { ...payment, timeUnit: timeUnitOf(schema), recent, caseTotals };
}

async function totalsOfCase(db: Database, id: number): Promise<PaymentDetail['caseTotals']> {
  const row = await db.selectFrom('cases').selectAll().where('id', '=', id).executeTakeFirst();
  return row && { alerts: row.alerts, frauds: row.frauds, claimedBy: row.claimed_by ?? undefined };
}

/**
 * An entity's payments and labels on one side of a sequence, the nearest first. Asked for the payments alone, PostgreSQL
 * would expect few, and read all of a busy merchant's.
 */
function eventsBeside(db: Database, entity: string, side: '<=' | '>', sequence: number, limit: number) {
  return db
    .selectFrom('entity_events')
    .select(['sequence', 'payment', 'time'])
    .where('entity', '=', entity)
    .where('sequence', side, sequence)
    .orderBy('sequence', side === '>' ? 'asc' : 'desc')
    .limit(limit)
    .execute();
}

async function showBySequence(
  store: Store,
  schema: Schema,
  moments: readonly Pick<TimedPayment, 'sequence'>[],
): Promise<ShownPayment[]> {
  const sequences = moments.map(({ sequence }) => sequence);
  const found = await paymentsBySequence(store, sequences);
  return showPayments(
    store,
    schema,
    sequences.flatMap((sequence) => found.get(sequence) ?? []),
  );
}
