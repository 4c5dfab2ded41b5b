import { expect, test } from 'vitest';
import { matrix, takeRows } from '../../src/core/matrix.js';
import { Random } from '../../src/core/random.js';
import { explain, fit, score } from '../../src/methods/registry.js';
import { averagePrecision } from '../../src/metrics/ranking.js';
import { blobs } from '../support/densities.js';

const ROWS = 3000;

/** `row(isFraud, normal, random)` makes each row. The first `frauds` of them are frauds. */
async function precisionOf(frauds, row) {
  const random = new Random(1);
  const y = Uint8Array.from({ length: ROWS }, (_, at) => Number(at < frauds));
  const x = matrix(Array.from(y, (isFraud) => row(isFraud, () => random.normal(), random)));
  return averagePrecision(y, await score(await fit({ kind: 'ensemble' }, { x }), x));
}

test.each([0.001, 0.01, 0.05])('frauds in one tight cluster are found at a share of %s', async (share) => {
  // Standardised, as the encoder would leave it, so that the cluster has shrunk its own direction.
  const spread = Math.sqrt(1 + 16 * share);
  const row = (isFraud, normal) =>
    Array.from(
      { length: 12 },
      (_, col) => (isFraud ? 4 * (col < 4) + 0.1 * normal() : normal()) / (col < 4 ? spread : 1),
    );
  expect(await precisionOf(share * ROWS, row)).toBeGreaterThan(0.9);
});

test('rows that break a relation outrank heavy tails, though each of their values is usual', async () => {
  const row = (isFraud, normal) => {
    const [first, second] = [normal(), normal()];
    return [first, second, first + second + 0.5 * isFraud + 0.001 * normal(), Math.exp(normal()) / 2];
  };
  expect(await precisionOf(60, row)).toBeGreaterThan(0.95);
});

test('a column that repeats another in most rows does not put the rest first', async () => {
  const row = (isFraud, normal, random) => {
    const amount = normal();
    return [amount, amount + (random.next() < 0.07 ? 0.3 * normal() : 0), normal() + 8 * isFraud];
  };
  expect(await precisionOf(30, row)).toBeGreaterThan(0.9);
});

test('rare categories and tied counts do not outrank far values', async () => {
  const row = (isFraud, normal, random) => {
    const level = Math.floor(12 * random.next() ** 4);
    const oneHot = Array.from({ length: 12 }, (_, each) => Number(each === level));
    return [normal() + 7 * isFraud, normal(), Number(random.next() < 0.03), ...oneHot];
  };
  expect(await precisionOf(30, row)).toBeGreaterThan(0.9);
});

test('with more columns than rows, new usual rows still score far below an odd one', async () => {
  const centre = Array(120).fill(0);
  const model = await fit({ kind: 'ensemble' }, { x: blobs([[80, centre]]) });
  const scores = await score(
    model,
    blobs(
      [
        [1, centre.map(() => 2)],
        [50, centre],
      ],
      2,
    ),
  );
  expect(scores[0]).toBeGreaterThan(2 * Math.max(...scores.subarray(1)));
});

test('the odd column takes the blame, and the model holds no training row', async () => {
  const x = blobs([
    [1, [0, 0, 9, 0]],
    [ROWS, [0, 0, 0, 0]],
  ]);
  const model = await fit({ kind: 'ensemble' }, { x });
  const [first, second, odd, fourth] = await explain(model, takeRows(x, [0]));
  expect(odd).toBeGreaterThan(5 * Math.max(first, second, fourth));
  expect(model.rowsHeld).toBe(0);
});
