import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect, test, vi } from 'vitest';
import { exportStore } from '../../src/service/export/export.js';
import { entityName, paymentsOfEntity } from '../../src/service/store/entities/entities.js';
import { readPlainCsv } from '../support/cli.js';
import { restoreRelease } from '../support/released-stores.js';
import { scratchFolder } from '../support/scratch.js';
import { day, modelFile, payment, sqliteFile, startService } from '../support/service.js';

/** Whether a payment has outlived the label delay depends on how long ago the store received it. */
const WRITTEN_AT = 1_798_782_044_256;
const ANALYST = 'the-token-of-this-fixture';

test('a store of release 0.1.0 opens whole', async () => {
  vi.setSystemTime(WRITTEN_AT);
  const db = sqliteFile();
  new DatabaseSync(db).exec(readFileSync(join(import.meta.dirname, '../fixtures/store-v1.sql'), 'utf8'));
  writeFileSync(`${db}.key`, 'a-key-for-this-fixture-and-nothing-else');
  // The card has four payments: a chargeback, a verdict of genuine, an open alert and a blocked one.
  const when = 'card_count_30d == 5 and card_labelled_30d == 3 and 0.33 < card_fraud_rate_30d < 0.34';
  const { decide, get, post, store } = await startService(
    await modelFile({ rules: [{ name: 'whole', when, action: 'allow' }] }),
    db,
  );

  const folder = scratchFolder();
  await exportStore(store, folder, 'test', {});
  const labels = readPlainCsv(join(folder, 'transactions.csv')).map(({ id, is_fraud }) => `${id}:${is_fraud}`);
  expect(labels.join(' ')).toBe('T1:0 T2:1 T3: T4:0 T5:0 T6:0 T7:0 T8:0 T9:0 T10:0 A:1 B:0 C: D:');

  expect(await decide(payment('A'))).toMatchObject({
    action: 'allow',
    score: -11.23881536480815,
    model: '14824315f506',
  });
  expect((await get('/v1/overview', ANALYST)).body).toMatchObject({ decisions: 9, alerts: 3, open: 2, genuine: 1 });
  expect((await get('/v1/alerts', ANALYST)).body.alerts.map(({ id }) => id)).toEqual(['D', 'C']);
  expect((await get('/v1/payments/18', ANALYST)).body.labels).toMatchObject([{ note: 'The customer confirmed it.' }]);
  expect((await get('/v1/audit?before=27')).body).toHaveLength(7);
  expect((await get('/v1/tokens')).body.map(({ revokedAt }) => revokedAt === null)).toEqual([true, false]);
  expect(await store.db.selectFrom('erasures').selectAll().execute()).toEqual([{ id_hash: store.hash('E') }]);
  expect((await decide(payment('F', { time: day(20) }))).rule).toBe('whole');
  expect((await post('/v1/erasures', { column: 'customer', value: 'C-one' })).body).toEqual({ erased: 5 });
});

test('an address that release 0.2.0 stored is found in any letter case, and keeps its own', async () => {
  const db = sqliteFile();
  const { model } = await restoreRelease(db);
  const file = new DatabaseSync(db);
  file.exec("update payments set body = json_set(body, '$.merchant', 'Shop@x.com') where id = 'A'");
  file.close();
  const { post, store } = await startService(model, db);
  const filed = await paymentsOfEntity(store, store.db, entityName(store, 'merchant', 'shop@x.com'), 10);
  expect(filed.map(({ id }) => id)).toEqual(['A']);
  expect((await post('/v1/search', { text: 'SHOP@X.COM' })).body.entities).toMatchObject([{ value: 'Shop@x.com' }]);
});
