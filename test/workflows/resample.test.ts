import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { resampleTable } from '../../src/outputs/resample.js';
import { fraudlens, readPlainCsv, toCsv } from '../support/cli.js';
import { orders } from '../support/orders.js';
import { scratchFolder } from '../support/scratch.js';

const rows = orders(1500).map((row, at) => ({
  ...row,
  time: `${row.time.slice(0, 19)}Z`,
  is_fraud: at < 10 ? '' : row.is_fraud,
}));
const asText = rows.map((row) => Object.fromEntries(Object.entries(row).map(([name, cell]) => [name, String(cell)])));
const frauds = rows.filter((row) => row.is_fraud === 1);
const before = { genuine: 1490 - frauds.length, frauds: frauds.length, unlabelled: 10 };

async function resampled(options) {
  const out = scratchFolder();
  const result = await resampleTable(rows, { ...options, out });
  return { result, written: readPlainCsv(join(out, 'resampled.csv')) };
}

test('SMOTE keeps every row and column, and adds rows with real categories and amounts in cents', async () => {
  const { result, written } = await resampled({ kind: 'smote' });
  expect(result).toMatchObject({ before, after: { ...before, frauds: before.genuine }, k: 5 });
  expect(written.slice(0, 1500)).toEqual(asText);
  const added = written.slice(1500);
  expect(added).toHaveLength(before.genuine - before.frauds);
  for (const row of added) {
    const { time, customer, country } = frauds.find(({ order_id }) => order_id === row.order_id);
    expect(row).toMatchObject({
      time,
      customer,
      country,
      is_fraud: '1',
      amount: expect.stringMatching(/^\d+(\.\d\d?)?$/),
    });
  }
  expect(new Set(added.map(({ amount }) => amount)).size).toBeGreaterThan(1000);
});

test('stratified undersampling keeps each share, every fraud and every unlabelled row, in order', async () => {
  const { written } = await resampled({ kind: 'under', count: 300, stratify: 'Country' });
  const ids = new Set(written.map(({ order_id }) => order_id));
  expect(written).toEqual(asText.filter((row) => row.is_fraud !== '0' || ids.has(row.order_id)));
  const abroad = (some) => some.filter((row) => row.is_fraud === '0' && row.country === 'BR').length;
  expect(Math.abs(abroad(written) - (abroad(asText) * 300) / before.genuine)).toBeLessThan(1);
});

test('before and after lie on the same axes, so a copy lands on its original', async () => {
  const { projection } = await resampleTable(rows, { kind: 'over', ratio: 0.5 });
  expect(projection.after.frauds).toEqual(projection.before.frauds);
  expect(new Set(projection.after.added.map(String))).toEqual(new Set(projection.before.frauds.map(String)));
});

test.each([
  [{ ignore: 'is_fraud' }, /needs labels/],
  [{ stratify: 'country' }, /undersampling alone/],
  [{ kind: 'under', stratify: 'contry' }, /Did you mean "country"/],
])('refuses %o', (options, message) => expect(resampleTable(rows, options)).rejects.toThrow(message));

test('the command counts the classes, and its Parquet file reads back with them', async () => {
  const folder = scratchFolder();
  const [file, out] = ['orders.csv', 'out'].map((name) => join(folder, name));
  writeFileSync(file, toCsv(rows));
  const { stdout } = await fraudlens(['resample', file, '--kind', 'under', '--format', 'parquet', '--out', out]);
  expect(stdout).toMatch(new RegExp(`After under +${frauds.length} +${frauds.length} +10 +50%`));
  expect((await resampleTable(join(out, 'resampled.parquet'))).before).toEqual({ ...before, genuine: frauds.length });
});
