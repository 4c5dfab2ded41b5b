import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DAY, HOUR } from '../../../src/core/time.js';
import { exportStore } from '../../../src/service/export/export.js';
import { presentTime } from '../../../src/service/store/payments/payments.js';
import { prune } from '../../../src/service/store/privacy/removal.js';
import { readPlainCsv, toCsv } from '../../support/cli.js';
import { roles, startBare } from '../../support/policies.js';
import { scratchFolder } from '../../support/scratch.js';
import { contentsOf, day, modelFile, payment, reporting, startService, trained } from '../../support/service.js';

function csvOf(rows) {
  const file = join(scratchFolder(), 'rows.csv');
  writeFileSync(file, toCsv(rows));
  return file;
}

async function exported(store) {
  const folder = scratchFolder();
  await exportStore(store, folder, 'test', {});
  return readPlainCsv(join(folder, 'transactions.csv'));
}

const at = (time) => new Date(time).toISOString();
const several = (count, name, time) =>
  Array.from({ length: count }, (_, id) => payment(`${name}${id}`, { time: at(time), card: `k${id}` }));
const withoutId = ({ id: _, ...row }) => row;

export function keepingSuite(newStore) {
  test.each([
    ['live', Date.now()],
    ['in a replay', Date.parse(day(-2000))],
  ])('a few wrong clocks move the present neither way, %s', async (_, today) => {
    const { decide, post, store } = await startService(await modelFile(), await newStore());
    await decide(several(100, 'today', today));
    for (const years of [2, 5000, -2]) {
      await decide(several(5, `off by ${years}`, today + years * 365 * DAY));
      expect(Math.abs((await presentTime(store.db)) - today)).toBeLessThan(HOUR);
      if (years > 0) expect(await prune(store, 400 * DAY, 'test')).toBe(0);
    }
    const { knownAt } = (await post('/v1/labels', { id: 'today0', label: 'fraud' })).body;
    expect(Math.abs(Date.parse(knownAt) - today)).toBeLessThan(HOUR);
    expect((await exported(store))[1]).toMatchObject({ id: 'today1', is_fraud: '' });
  });

  test('the present never passes the wall clock, and older history does not turn it back', async () => {
    const [model, db] = [await modelFile(), await newStore()];
    const { decide, store } = await startService(model, db);
    await decide([...several(40, 'zone', Date.now() + 5 * HOUR), ...several(300, 'unit', Date.now() + 900 * DAY)]);
    expect(await presentTime(store.db)).toBeLessThanOrEqual(Date.now());
    await startService(model, db, { history: csvOf(several(300, 'old', Date.now() - 100 * DAY)) });
    expect(Date.now() - (await presentTime(store.db))).toBeLessThan(HOUR);
  });

  test('a label for any row of the history file is kept, and pruned rows stay away', async () => {
    const [model, db] = [await modelFile(), await newStore()];
    const history = csvOf([payment('old', { time: day(-300) }), ...several(3, 'new', Date.parse(day(0)))]);
    const { post, store } = await startService(model, db, { history });
    expect((await post('/v1/labels', { id: 'old', label: 'fraud' })).body.waiting).toBeUndefined();
    expect((await exported(store))[0]).toMatchObject({ id: 'old', is_fraud: '1' });
    expect(await prune(store, 200 * DAY, 'test')).toBe(1);
    expect((await startService(model, db, { history })).notes.join()).toMatch(/, 0 of them new/);
  });

  test('a label for a payment not seen yet waits for it, in any process, and spares its batch', async () => {
    const rules = [{ name: 'known', when: 'card_fraud_rate_30d == 1', action: 'allow' }];
    const [model, db] = [await modelFile({ rules }), await newStore()];
    const [one, other] = [await startService(model, db), await startService(model, db)];
    await one.decide(payment('A', { card: 'another' }));
    const labels = ['A', 'B', 'C'].map((id) => ({ id, label: 'fraud' }));
    const receipts = (await one.post('/v1/labels', labels)).body;
    expect(receipts.map(({ waiting }) => waiting)).toEqual([undefined, true, true]);
    expect((await one.post('/v1/labels', labels)).body).toEqual(receipts.map((each) => ({ ...each, repeated: true })));
    await other.decide(payment('B', { time: day(1) }));
    await startService(model, db, { history: csvOf([payment('C')]) });
    expect((await other.decide(payment('D', { time: day(20) }))).rule).toBe('known');
    expect((await exported(one.store)).map(({ is_fraud }) => is_fraud)).toEqual(['1', '1', '1', '']);
    expect(await one.store.db.selectFrom('waiting_labels').selectAll().execute()).toEqual([]);
  });

  test('a label that waits behind repeated ones keeps no later label out', async () => {
    const { post } = await startService(await modelFile(), await newStore());
    const report = async (ids) =>
      (
        await post(
          '/v1/labels',
          Array.from(ids, (id) => ({ id, label: 'fraud' })),
        )
      ).status;
    expect([await report('AB'), await report('ABC'), await report('DEF')]).toEqual([200, 200, 200]);
  });

  test('a column that only an earlier model kept can still be erased', async () => {
    const db = await newStore();
    await (await startBare(db)).decide(payment('A', { phone: 'gone-phone' }));
    const { post, store } = await startService(await modelFile(), db, { force: true });
    expect((await post('/v1/erasures', { column: 'phone', value: 'gone-phone' })).body).toEqual({ erased: 1 });
    expect(await contentsOf(store)).not.toContain('gone-');
  });

  test('erasing customer 42 leaves merchant 42 blocked', async () => {
    const { decide, post, get } = await startBare(await newStore(), {
      roles: { ...roles, entities: ['customer', 'merchant'] },
    });
    for (const list of ['blocked_customer', 'blocked_merchant', 'unused'])
      await post(`/v1/lists/${list}/items`, { value: '42' });
    await decide(payment('A', { customer: '42' }));
    await post('/v1/erasures', { column: 'customer', value: '42' });
    expect((await get('/v1/lists')).body.filter(({ items }) => items > 0)).toMatchObject([
      { name: 'blocked_merchant' },
    ]);
  });

  test('an entity that is a secret is not put on a list, where it would match nothing', async () => {
    const { decide, post } = await startBare(await newStore(), { roles: { ...roles, entities: ['ssn'] } });
    await decide(payment('A', { ssn: '000-12-3456' }));
    const [{ key }] = (await post('/v1/search', { text: 'A' })).body.payments[0].entities;
    expect((await post('/v1/lists/blocked/items', { entity: key })).body.error).toMatch(/holds secrets/);
  });

  test('a NUL in a payment or a request fails nothing', async () => {
    const { decide, post, get } = await startBare(await newStore(), {
      rules: [{ name: 'odd', when: 'card != "plain"', action: 'review' }],
    });
    const card = 'odd\0card';
    await decide(payment('A', { card }));
    const [{ entities }] = (await get('/v1/alerts?rule=odd')).body.alerts;
    const replies = [
      await get('/v1/alerts?rule=%00'),
      await get(`/v1/entities/${entities[0].key}`),
      await post('/v1/labels', { id: 'A', label: 'fraud' }),
      await post('/v1/lists/reported_cards/removals', { value: card }),
      await post('/v1/erasures', { column: 'card', value: card }),
    ];
    expect(replies.map(({ status }) => status)).toEqual([200, 200, 200, 200, 200]);
    expect((await post('/v1/lists/%00/removals', { value: 'x' })).status).toBe(400);
  });

  test('a chargeback file labels history and decided payments, once however often it is given', async () => {
    const [model, db] = [await modelFile(), await newStore()];
    await (await startService(model, db)).decide(payment('live'));
    const history = csvOf(['past', 'genuine'].map((id) => payment(id, { time: day(-60) })));
    const chargebacks = csvOf(['past', 'live', 'unseen'].map((id) => ({ id, reported: day(3) })));
    const { notes, store } = await startService(model, db, { history, chargebacks });
    expect(notes).toContain('Chargebacks: 3 payments, 1 of them not seen yet.');
    const rows = (await exported(store)).map(({ id, is_fraud, label_time }) => [id, is_fraud, Date.parse(label_time)]);
    const known = [day(3), day(3), day(-53)].map(Date.parse);
    expect(rows).toEqual([
      ['live', '1', known[0]],
      ['past', '1', known[1]],
      ['genuine', '0', known[2]],
    ]);
    await startService(model, db, { chargebacks });
    const count = async (table) => (await store.db.selectFrom(table).selectAll().execute()).length;
    expect([await count('labels'), await count('waiting_labels')]).toEqual([2, 1]);
  });

  test('erasure takes an address in any case, and a code only as it is spelt', async () => {
    const { decide, post } = await startService(await modelFile(), await newStore());
    const customers = ['jane@example.com', 'Jane@Example.com', ' JANE@EXAMPLE.COM', 'cus_9aQ', 'cus_9Aq'];
    await decide(customers.map((customer, id) => payment(id, { customer, card: customer })));
    const erase = async (column, value) => (await post('/v1/erasures', { column, value })).body.erased;
    expect([await erase('card', 'jane@example.com'), await erase('customer', 'cus_9aQ')]).toEqual([3, 1]);
  });

  test('neither a retry nor a label brings an erased payment back', async () => {
    const { decide, post, store } = await startService(await modelFile(), await newStore());
    const theirs = payment('gone-order', { customer: 'gone-customer' });
    await decide(theirs);
    await post('/v1/erasures', { column: 'customer', value: 'gone-customer' });
    expect((await post('/v1/decisions', theirs)).status).toBe(410);
    expect((await post('/v1/labels', { id: 'gone-order', label: 1, note: 'gone-note' })).body.erased).toBe(true);
    expect(await contentsOf(store)).not.toContain('gone-');
  });

  test('rows of a history file that share an id are all stored, and only once', async () => {
    const rows = ['A', 'B', 'A', 'A'].map((id, at) => payment(id, { time: day(-at), amount: 10 + at }));
    const [history, db, model] = [csvOf(rows), await newStore(), await modelFile()];
    await startService(model, db, { history });
    const { store } = await startService(model, db, { history });
    const stored = await store.db.selectFrom('payments').select('id').orderBy('sequence').execute();
    expect(stored.map(({ id }) => id)).toEqual(['A', 'A#2', 'B', 'A#3']);
  });

  test('a history file with no id counts once under any model, and brings nobody back', async () => {
    const { columns } = (await trained()).detection.model;
    const rows = ['gone-customer', 'stays', 'stays'].map((customer) => withoutId(payment('', { customer })));
    const [history, db] = [csvOf(rows), await newStore()];
    const { post, store } = await startService(await modelFile(), db, { history });
    await post('/v1/erasures', { column: 'customer', value: 'gone-customer' });
    for (const other of [columns.toReversed(), [...columns, { name: 'more', kind: 'text' }]]) {
      const model = await modelFile({ columns: other, rules: reporting('card_count_1d') });
      const { notes } = await startService(model, db, { history: csvOf(rows.map((row) => ({ more: 'x', ...row }))) });
      expect(notes.join()).toMatch(/, 0 of them new/);
    }
    expect(await exported(store)).toHaveLength(2);
  });
}
