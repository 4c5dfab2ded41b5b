import { readFileSync } from 'node:fs';
import { sql } from 'kysely';
import Libsql from 'libsql';
import { expect, test } from 'vitest';
import { zeroUnusedSpace } from '../../src/service/store/scrubbing.js';
import { openStore } from '../../src/service/store/store.js';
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

test('another process writes throughout a scrub, and a stale page that takes an earlier number is still found', async () => {
  const file = sqliteFile();
  const store = await openStore(file, { mayCreate: true });
  const other = new Libsql(file);
  other.exec(`create table early (x); create table filler (x); insert into filler values (zeroblob(8000000));
    create table late (x); pragma wal_checkpoint(truncate)`);
  const [early, late] = other
    .prepare("select rootpage from sqlite_master where name in ('early', 'late')")
    .pluck()
    .all();
  const [stale] = other.prepare('select data from sqlite_dbpage where pgno = ?').pluck().all(late);
  const plant = other.prepare('update sqlite_dbpage set data = ? where pgno = ?');
  const page = Buffer.from(stale).fill('left behind', 2000, 2011);
  plant.run(page, late);
  let writes = 0;
  const writing = setInterval(() => {
    if (++writes === 3) plant.run(page, early);
    other.exec('pragma wal_checkpoint(passive); insert into filler values (1); pragma wal_checkpoint(passive)');
    other.exec('insert into filler values (2)');
  });
  await zeroUnusedSpace(store.db, file).finally(() => clearInterval(writing));
  expect(writes).toBeGreaterThan(5);
  expect((await sql`pragma integrity_check`.execute(store.db)).rows).toEqual([{ integrity_check: 'ok' }]);
  await store.close();
  expect(readFileSync(file, 'latin1').includes('left behind')).toBe(false);
});
