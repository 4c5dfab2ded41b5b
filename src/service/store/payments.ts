import { queryWith } from './engine.js';
import type { Store } from './store.js';
import type { Database, PaymentRow } from './tables.js';

const PAGE_ROWS = 1000;
const CLOCK_PAYMENTS = 3;

export async function paymentsById(
  store: Store,
  db: Database,
  ids: readonly string[],
): Promise<Map<string, PaymentRow>> {
  const statement = `select payments.* from ${store.elements} cross join payments where payments.id = value->>0`;
  const keys = ids.map((id) => [id]);
  const rows = await queryWith<PaymentRow>(db, statement, keys);
  return new Map(rows.map((row) => [row.id, row]));
}

/** The next payments in stored order, or none after the last. */
export function paymentsAfter(db: Database, sequence: number): Promise<PaymentRow[]> {
  return db
    .selectFrom('payments')
    .selectAll()
    .where('sequence', '>', sequence)
    .orderBy('sequence')
    .limit(PAGE_ROWS)
    .execute();
}

/** Every payment in stored order, a page at a time. */
export async function* allPayments(db: Database, after = 0): AsyncGenerator<PaymentRow[]> {
  for (let page = await paymentsAfter(db, after); page.length > 0; page = await paymentsAfter(db, after)) {
    after = page[page.length - 1].sequence;
    yield page;
  }
}

export function latestPayments(db: Database, limit: number, before = Number.MAX_SAFE_INTEGER): Promise<PaymentRow[]> {
  return db
    .selectFrom('payments')
    .selectAll()
    .where('sequence', '<', before)
    .orderBy('sequence', 'desc')
    .limit(limit)
    .execute();
}

/**
 * The present on the payments' own clock, which differs from ours in a replay or where times count from a file's start.
 * It is the median of the last three, so that one wrong clock does not move it.
 */
export async function presentTime(db: Database): Promise<number> {
  const now = Date.now();
  const latest = await latestPayments(db, CLOCK_PAYMENTS);
  const readings = latest.map(({ time, received_at }) => time + now - received_at).sort((a, b) => a - b);
  return readings[(readings.length - 1) >> 1] ?? now;
}
