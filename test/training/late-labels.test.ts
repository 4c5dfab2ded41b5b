import { expect, test } from 'vitest';
import { DAY } from '../../src/core/time.js';
import { detect, PARTS, probabilityOf } from '../../src/index.js';
import { orders } from '../support/orders.js';

const rows = orders(12_000, { days: 90 }).map(({ customer, ...row }) => row);
const method = 'logistic';
const after = ({ time }, days) => new Date(Date.parse(time) + days * DAY).toISOString();
const slow = (at) => 5 + (at % 40);
const chargebacks = rows.flatMap((row, at) =>
  row.is_fraud ? { order_id: row.order_id, chargeback_time: after(row, slow(at)) } : [],
);
const payments = rows.map(({ is_fraud, ...row }) => row);
const timed = (some, waitOf) => some.map((row, at) => ({ ...row, label_time: after(row, waitOf(row, at)) }));

/** The frauds that the probabilities promise among the test rows, over those that are there. */
function promised({ scores, parts, model, evaluation }) {
  const tested = scores.filter((_, row) => PARTS[parts[row]] === 'test');
  return tested.reduce((total, score) => total + probabilityOf(model.calibration, score), 0) / evaluation.frauds;
}

test.each([
  ['chargebacks are slow', payments, { chargebacks }],
  ['frauds are slower than genuine rows', timed(rows, (row, at) => (row.is_fraud ? slow(at) : 7)), {}],
  ['genuine rows are slower than frauds', timed(rows, (row, at) => (row.is_fraud ? 1 : slow(at))), {}],
])('probabilities add up to the frauds when %s', async (_, input, options) => {
  const ratio = promised(await detect(input, { method, ...options }));
  expect(ratio).toBeGreaterThan(0.7);
  expect(ratio).toBeLessThan(1.35);
});

test('the correction reads no label that arrived after the test began', async () => {
  const testFrom = '2024-03-10';
  const input = timed(rows, (row, at) => (row.is_fraud ? slow(at) : 7));
  const flipped = input.map((row) => (row.label_time > `${testFrom}U` ? { ...row, is_fraud: 1 - row.is_fraud } : row));
  const [first, second] = await Promise.all([input, flipped].map((each) => detect(each, { method, testFrom })));
  expect(second.model.calibration).toEqual(first.model.calibration);
});

test('a leak is found although late frauds still pass for genuine', async () => {
  const leaky = payments.map((row, at) => ({ ...row, queue: rows[at].is_fraud ? 'B' : 'A' }));
  const { roles } = await detect(leaky, { method, chargebacks });
  expect(roles.leftOut).toContainEqual({ column: 'queue', reason: 'gives the label away' });
});

test('a file that ends before its labels arrive is learned from, with a note', async () => {
  const short = timed(orders(1500, { days: 3 }), () => 7);
  const { split, warnings } = await detect(short, { method });
  expect(split.parts.map(({ part }) => part)).toEqual(['train', 'validation', 'test']);
  expect(warnings.join()).toMatch(/too short/);
});

test('bounds that leave no known label name the delay', async () => {
  const bounds = { trainFrom: '2024-03-01', testFrom: '2024-03-05' };
  await expect(detect(rows, { method, ...bounds })).rejects.toThrow(/at least 7d \(--label-delay\)/);
});
