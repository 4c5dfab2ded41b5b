import type { Body } from './bodies.js';
import { insertRows, queryWith } from './engine.js';
import { entitiesIn, filing } from './entities.js';
import { paymentsById } from './payments.js';
import type { Store } from './store.js';
import type { Database, EntityEventRow, LabelRow, PaymentRow } from './tables.js';

export interface PastPayment {
  readonly id: string;
  readonly time: number;
  readonly body: Body;
  /** Absent for a genuine payment, which becomes so after the label delay by itself. */
  readonly label: Pick<LabelRow, 'label' | 'known_at'> | undefined;
}

/** Logs payments that were never decided, with their labels, and returns how many. Stored and erased ids are skipped. */
export function logPastPayments(store: Store, given: readonly PastPayment[]): Promise<number> {
  return store.write('all', async (transaction, { entityColumns = [] }) => {
    const fresh = await unknownTo(store, transaction, given);
    const sequences = await store.reserve(transaction, fresh.length + fresh.filter(({ label }) => label).length);
    const undecided = { received_at: Date.now(), fingerprint: null, action: null, answer: null };
    const payments: PaymentRow[] = [];
    const labels: LabelRow[] = [];
    const filed: EntityEventRow[] = [];
    let used = 0;
    for (const { id, time, body, label } of fresh) {
      const payment = { ...undecided, sequence: sequences[used++], id, time, body: JSON.stringify(body) };
      const entities = entitiesIn(store, body, entityColumns);
      payments.push(payment);
      filed.push(...filing(entities, payment));
      if (!label) continue;
      const sequence = sequences[used++];
      labels.push({
        ...label,
        sequence,
        payment: payment.sequence,
        source: 'history',
        actor: 'the history file',
        note: null,
      });
      filed.push(...filing(entities, payment, sequence));
    }
    await insertRows(store, transaction, 'payments', payments);
    await insertRows(store, transaction, 'labels', labels);
    await store.index.add(transaction, filed);
    return fresh.length;
  });
}

/** Those that the store neither holds nor has erased. */
async function unknownTo(store: Store, db: Database, given: readonly PastPayment[]): Promise<PastPayment[]> {
  const ids = given.map(({ id }) => id);
  const stored = await paymentsById(store, db, ids);
  const unstored = given.filter(({ id }) => !stored.has(id));
  const erased = await queryWith<{ id: string }>(
    db,
    `select value->>0 as id from ${store.elements} cross join erasures where id_hash = value->>1`,
    unstored.map(({ id }) => [id, store.hash(id)]),
  );
  const erasedIds = new Set(erased.map(({ id }) => id));
  return unstored.filter(({ id }) => !erasedIds.has(id));
}
