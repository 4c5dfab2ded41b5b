import { setImmediate } from 'node:timers/promises';
import { groupBy, slicesOf } from '../../core/arrays.js';
import { toMilliseconds } from '../../core/time.js';
import { EventParser } from '../../engine/event.js';
import { labelEvent, paymentEvents } from '../../engine/labels.js';
import { outcomeEvent } from '../../engine/outcomes.js';
import type { ReadValue } from '../../features/encode.js';
import { type HistoryEvent, LiveHistory, type Payment } from '../../features/history/live.js';
import { reachOf } from '../../features/history/plan.js';
import type { Setup } from '../../model/model.js';
import { pagesOf } from '../store/engines/pages.js';
import { byKnownAt } from '../store/labels/read.js';
import { SLICE_ROWS } from '../store/pacing.js';
import type { Body } from '../store/payments/bodies.js';
import { paymentsAfter } from '../store/payments/payments.js';
import type { Database, LabelRow, OutcomeRow, PaymentRow } from '../store/tables.js';

const PAGE_ROWS = 2000;

/** The latest stored payments. */
export interface LatestPayments {
  readonly first: number;
  readonly last: number;
  readonly earliestTime: number;
  /** Whether the model that was asked about scored them all. */
  readonly isScored: boolean;
}

/** A stored payment, with its entities' history as it was when the payment came. */
export interface StoredPayment {
  readonly row: PaymentRow;
  readonly body: Body;
  readonly read: ReadValue;
  readonly payment: Payment;
  readonly history: LiveHistory | undefined;
  /** The one in force today. */
  readonly label: number | null;
}

export async function latestStretch(db: Database, payments: number, model: string): Promise<LatestPayments> {
  let [first, last, earliestTime, isScored] = [Number.MAX_SAFE_INTEGER, 0, Number.POSITIVE_INFINITY, true];
  for (let left = payments; left > 0; left -= PAGE_ROWS) {
    const page = await pageBefore(db, first, Math.min(left, PAGE_ROWS), model);
    if (page.first === null) break;
    [first, last] = [page.first, Math.max(last, page.last)];
    earliestTime = Math.min(earliestTime, page.earliest);
    isScored &&= page.unscored === 0;
  }
  return { first, last, earliestTime, isScored };
}

/** Which payments to visit, and how to come by their past if not from the whole log. */
export interface Walk extends Omit<LatestPayments, 'isScored'> {
  /** The sequence from which history is read. */
  readonly start?: number;
  /** One that has read the log up to there, and is to read on. */
  readonly history?: LiveHistory;
  /** Adds the computed columns that stored payments lack. */
  readonly complete?: (body: Body) => Body;
  readonly signal?: AbortSignal;
}

/** Visits each payment of a stretch in stored order, in short slices between which decisions go on. */
export async function walk(db: Database, setup: Setup, stretch: Walk, visit: (stored: StoredPayment) => unknown) {
  const start = Math.max(stretch.start ?? 0, stretch.history ? 0 : await startOfPast(db, stretch, setup));
  const [labels, outcomes] = [await newsSince(db, 'labels', start - 1), await newsSince(db, 'outcomes', start - 1)];
  const labelsOf = groupBy(labels.toSorted(byKnownAt), ({ payment }) => payment);
  const unread = [...labels, ...outcomes].sort((a, b) => b.sequence - a.sequence);
  const concerned = new Map<number, Payment | undefined>(unread.map(({ payment }) => [payment, undefined]));
  const history = stretch.history ?? (setup.history && new LiveHistory(setup.history));
  const parser = new EventParser(setup);
  const readerOf = bodyReader(setup, parser);
  const parsed = ({ body: text, sequence, time }: PaymentRow) => {
    const body: Body = stretch.complete?.(JSON.parse(text)) ?? JSON.parse(text);
    return { body, payment: parser.paymentOf((column) => body[column], sequence, time) };
  };
  const earlier = stretch.history ? [...concerned.keys()].filter((sequence) => sequence < start) : [];
  for (const some of slicesOf(earlier, SLICE_ROWS)) {
    const rows = await db.selectFrom('payments').selectAll().where('sequence', 'in', some).execute();
    for (const row of await setImmediate(rows)) concerned.set(row.sequence, parsed(row).payment);
  }
  for (let after = start - 1; after < stretch.last; await setImmediate()) {
    stretch.signal?.throwIfAborted();
    const page = await paymentsAfter(db, after, SLICE_ROWS);
    after = page.at(-1)?.sequence ?? stretch.last;
    for (const row of page.filter(({ sequence }) => sequence <= stretch.last)) {
      const { sequence, time, action } = row;
      for (let news = unread.at(-1); news && news.sequence < sequence; unread.pop(), news = unread.at(-1)) {
        const payment = concerned.get(news.payment);
        if (payment) history?.add(newsEvent({ sequence: news.sequence, payment }, news));
      }
      const { body, payment } = parsed(row);
      if (concerned.has(sequence)) concerned.set(sequence, payment);
      const label = labelsOf.get(sequence)?.at(-1)?.label ?? null;
      const pause =
        sequence >= stretch.first && visit({ row, body, read: readerOf(body, time), payment, history, label });
      if (pause) await pause;
      for (const update of paymentEvents({ sequence, payment }, action)) history?.add(update);
    }
    history?.sweep();
  }
}

/** What history learns from a stored label or outcome. */
export function newsEvent(
  event: HistoryEvent,
  news: { readonly known_at: number; readonly label?: number | null; readonly outcome?: OutcomeRow['outcome'] | null },
): HistoryEvent {
  const { outcome, label, known_at } = news;
  return outcome ? outcomeEvent(event, outcome, known_at) : labelEvent(event, label ?? Number.NaN, known_at);
}

/** A body holds its values as they were parsed, apart from times. Another model may have stored one as another kind. */
function bodyReader({ columns, roles }: Setup, parser: EventParser): (body: Body, time: number) => ReadValue {
  const types = new Map(columns.map((type) => [type.name, type]));
  return (body, time) => (name) => {
    const [type, value] = [types.get(name), body[name]];
    if (name === roles.time) return time;
    if (!type || value === undefined) return undefined;
    return type.kind === 'text'
      ? parser.textOf(name, value)
      : type.kind === 'time'
        ? toMilliseconds(value, type.unit)
        : Number(value);
  };
}

/** The first payment that can bear on the stretch: before it lies a whole page of payments that are out of reach. */
export async function startOfPast(db: Database, { first, earliestTime, start: bound = 0 }: Walk, { history }: Setup) {
  const reach = history?.features.length ? reachOf(history) : undefined;
  for (let start = first; ; ) {
    const page = reach === undefined || start <= bound ? undefined : await pageBefore(db, start, PAGE_ROWS, '');
    if (!page?.first || page.latest < earliestTime - Number(reach)) return start;
    start = page.first;
  }
}

async function pageBefore(db: Database, sequence: number, size: number, model: string) {
  await setImmediate();
  const page = db
    .selectFrom('payments')
    .select((row) => [
      'sequence',
      'time',
      row.case().when('decision', 'like', `%"model":"${model}"%`).then(0).else(1).end().as('unscored'),
    ])
    .where('sequence', '<', sequence)
    .orderBy('sequence', 'desc')
    .limit(size);
  return db
    .selectFrom(page.as('page'))
    .select(({ fn }) => [
      fn.min<number | null>('sequence').as('first'),
      fn.max('sequence').as('last'),
      fn.min('time').as('earliest'),
      fn.max('time').as('latest'),
      fn.max('unscored').as('unscored'),
    ])
    .executeTakeFirstOrThrow();
}

/** News comes after its payment, so this is all that concerns the payments from `sequence` on. */
async function newsSince<Table extends 'labels' | 'outcomes'>(db: Database, table: Table, sequence: number) {
  const rows: (LabelRow | OutcomeRow)[] = [];
  const all = db
    .selectFrom(table as 'labels')
    .selectAll()
    .orderBy('sequence')
    .limit(PAGE_ROWS);
  for await (const page of pagesOf(PAGE_ROWS, (last) => all.where('sequence', '>', last).execute(), sequence)) {
    rows.push(...(await setImmediate(page)));
  }
  return rows as (Table extends 'labels' ? LabelRow : OutcomeRow)[];
}
