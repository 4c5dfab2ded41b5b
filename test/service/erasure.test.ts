import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { modelFile, payment, sqliteFile, startService } from '../support/service.js';

test('customers erased one after another leave no bytes behind, though their rows moved between pages', async () => {
  const db = sqliteFile();
  const { decide, post } = await startService(await modelFile(), db);
  const customerOf = (row) => `<who-${(row * 7) % 12}>`;
  for (let from = 0; from < 3000; from += 1000) {
    const rows = Array.from({ length: 1000 }, (_, at) => from + at);
    await decide(rows.map((row) => payment(`${(row * 7919) % 3001}${customerOf(row)}`, { customer: customerOf(row) })));
  }
  const left = [];
  for (let who = 0; who < 10; who++) {
    expect((await post('/v1/erasures', { column: 'customer', value: `<who-${who}>` })).body).toEqual({ erased: 250 });
    const bytes = [db, `${db}-wal`].map((file) => readFileSync(file, 'latin1')).join();
    left.push(bytes.split(`<who-${who}>`).length - 1);
  }
  expect(left).toEqual(new Array(10).fill(0));
});
