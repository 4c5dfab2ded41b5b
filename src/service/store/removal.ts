import { InputError, suggest } from '../../core/errors.js';
import { breathe } from '../../core/run.js';
import { formatDuration } from '../../core/time.js';
import { countOf } from '../../core/wording.js';
import { audit } from './audit.js';
import { sealedText } from './bodies.js';
import { insertRows } from './engine.js';
import { entityName, fileUnder, filingOfStored, paymentsOfEntity } from './entities.js';
import { latestLayout } from './models.js';
import { allPayments, presentTime } from './payments.js';
import { readSettings, writeSetting } from './settings.js';
import type { Store } from './store.js';
import type { Database, PaymentRow } from './tables.js';

const PAYMENTS_A_COMMIT = 1000;

/** Removes every payment whose `column` holds `value`, with its labels, notes and alert. Returns how many. */
export async function eraseEntity(store: Store, column: string, value: string, actor: string): Promise<number> {
  const { columns } = await latestLayout(store);
  const { entityColumns = [] } = await readSettings(store.db);
  const names = [...new Set([...entityColumns, ...columns.map(({ name }) => name)])];
  if (!names.includes(column)) throw new InputError(`The store has no column "${column}".`, suggest(column, names));
  await fileUnder(store, [column]);
  const entity = entityName(store, column, sealedText(value, store));
  let erased = 0;
  for (let count = PAYMENTS_A_COMMIT; count === PAYMENTS_A_COMMIT; await breathe({})) {
    count = await store.write('all', async (transaction, { entityColumns = [], removals = 0 }) => {
      const payments = await paymentsOfEntity(store, transaction, entity, PAYMENTS_A_COMMIT);
      if (payments.length === 0) return 0;
      const hashes = payments.map(({ id }) => ({ id_hash: store.hash(id) }));
      await insertRows(store, transaction, 'erasures', hashes, 'on conflict do nothing');
      await remove(store, transaction, payments, entityColumns, actor, 'erased');
      await writeSetting(transaction, 'removals', removals + 1);
      return payments.length;
    });
    erased += count;
  }
  await store.scrub();
  return erased;
}

/** Removes the payments that are more than `age` milliseconds old. Returns how many. */
export async function prune(store: Store, age: number, actor: string): Promise<number> {
  const { reach } = await latestLayout(store);
  if (age < reach) {
    const needed = formatDuration(reach);
    throw new InputError(`The model's history looks back ${needed}.`, `Give --older-than ${needed} or more.`);
  }
  const before = (await presentTime(store.db)) - age;
  let pruned = 0;
  for await (const page of allPayments(store.db)) {
    const old = page.filter(({ time }) => time < before);
    if (old.length === 0) continue;
    await store.write('all', (transaction, { entityColumns = [] }) =>
      remove(store, transaction, old, entityColumns, actor, 'pruned'),
    );
    pruned += old.length;
    await breathe({});
  }
  return pruned;
}

async function remove(
  store: Store,
  transaction: Database,
  payments: PaymentRow[],
  entityColumns: readonly string[],
  actor: string,
  action: 'erased' | 'pruned',
): Promise<void> {
  // The entry comes first and holds the highest sequence, so SQLite never hands out a removed one again.
  await audit(store, transaction, [{ actor, action, reference: countOf(payments.length, 'payment') }]);
  await store.index.remove(transaction, await filingOfStored(store, transaction, payments, entityColumns));
  const sequences = payments.map(({ sequence }) => sequence);
  await transaction.deleteFrom('labels').where('payment', 'in', sequences).execute();
  await transaction.deleteFrom('alerts').where('payment', 'in', sequences).execute();
  await transaction.deleteFrom('payments').where('sequence', 'in', sequences).execute();
}
