import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DAY } from '../../src/core/time.js';
import { simulate } from '../../src/outputs/simulate.js';
import { simulateTransactions } from '../../src/table/simulate.js';
import { scratchFolder } from '../support/scratch.js';
import { plain } from '../support/tables.js';

function paymentsOf(options) {
  return [...simulateTransactions(options)]
    .map(plain)
    .flatMap((day) =>
      day.id.map((_, row) => Object.fromEntries(Object.keys(day).map((name) => [name, day[name][row]]))),
    );
}

test.each([1, 7, 1001])('%i rows are exactly that many, and follow from the seed', (rows) => {
  const payments = paymentsOf({ rows, seed: 1 });
  expect(new Set(payments.map(({ id }) => id)).size).toBe(rows);
  expect(paymentsOf({ rows, seed: 1 })).toEqual(payments);
  expect(paymentsOf({ rows, seed: 2 })).not.toEqual(payments);
});

test('a small file has frauds in both of its halves', () => {
  for (let seed = 0; seed < 10; seed++) {
    const payments = paymentsOf({ rows: 1000, seed });
    for (const half of [payments.slice(0, 500), payments.slice(500)]) {
      expect(half.some(({ is_fraud }) => is_fraud)).toBe(true);
    }
  }
});

test('payments come in time order, with rare frauds of each pattern and late labels', () => {
  const payments = paymentsOf({ rows: 60_000 });
  expect(payments.every(({ time }, row) => row === 0 || time >= payments[row - 1].time)).toBe(true);
  expect(payments.every(({ time, label_time }) => label_time > time && label_time <= time + 7 * DAY)).toBe(true);
  const frauds = payments.filter(({ is_fraud }) => is_fraud);
  expect(frauds.length / payments.length).toSatisfy((share: number) => share > 0.003 && share < 0.02);
  const tested = frauds.filter(
    ({ card, time }, at) => frauds[at + 3]?.card === card && frauds[at + 3].time - time < 600_000,
  );
  const stolen = frauds.filter(({ channel }) => channel === 'in_person');
  const cardsAt = (merchant) =>
    new Set(frauds.filter((fraud) => fraud.merchant === merchant && fraud.amount > 10).map(({ card }) => card));
  expect([tested.length > 5, stolen.length > 5, frauds.some(({ merchant }) => cardsAt(merchant).size > 15)]).toEqual([
    true,
    true,
    true,
  ]);
});

test('simulate replaces its own file, and no other', async () => {
  const out = join(scratchFolder(), 'new', 'payments.csv');
  await simulate({ rows: 10, out });
  expect(await simulate({ rows: 20, out })).toMatchObject({ rows: 20, file: out });
  expect(readFileSync(out, 'utf8').trimEnd().split('\n')).toHaveLength(21);
  writeFileSync(out, 'mine');
  await expect(simulate({ rows: 10, out })).rejects.toThrow(/did not write it/);
  expect(readFileSync(out, 'utf8')).toBe('mine');
});
