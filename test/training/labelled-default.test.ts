import { expect, test } from 'vitest';
import { range } from '../../src/core/arrays.js';
import { Random } from '../../src/core/random.js';
import { detect } from '../../src/index.js';
import { averagePrecision } from '../../src/metrics/ranking.js';
import { chooseLabelled, labelledSpecs } from '../../src/training/labelled-default.js';

/** Whether a favourite gives way to a rival, when each scores frauds so many standard deviations above the rest. */
function givesWay(frauds, favouriteGap, rivalGap) {
  const labels = Float64Array.from(range(40 * frauds), (row) => Number(row < frauds));
  const [favourite, rival] = [favouriteGap, rivalGap].map((gap) => {
    const random = new Random(1);
    const validationScores = labels.map((label) => gap * label + random.normal());
    return { validationScores, averagePrecision: averagePrecision(labels, validationScores) };
  });
  const dataset = { split: { labels, train: new Int32Array(), validation: range(labels.length) }, seed: 0 };
  return chooseLabelled([favourite, rival] as never, dataset as never) === (rival as never);
}

test('a small lead displaces the favourite only where there are frauds enough to trust it', () => {
  expect(givesWay(25, 2, 2.2)).toBe(false);
  expect(givesWay(2000, 2, 2.2)).toBe(true);
  expect(givesWay(25, 1, 4)).toBe(true);
  expect(givesWay(2000, 2.2, 2)).toBe(false);
});

test('detect tries two methods, and finds fraud that only an interaction shows', async () => {
  const random = new Random(1);
  const rows = Array.from(range(2500), () => {
    const [a, b] = [random.normal(), random.normal()];
    return { a, b, is_fraud: Number(a * b > 1.5) };
  });
  const { methods, method, evaluation } = await detect(rows);
  expect(methods.map(({ kind }) => kind)).toEqual(['blend', 'logistic']);
  expect(method.kind).toBe('blend');
  expect(evaluation.averagePrecision).toBeGreaterThan(0.9);
});

test.each([
  [[0, 1, 2, 3], 1],
  [[0, 0, 0, 1], 2.5],
  [new Array(20).fill(0), 6],
])('frauds of the payers %j count as groups of %d', (payers, expected) => {
  const codes = Int32Array.from([...payers, 0, 0]);
  const table = { rows: codes.length, columns: [{ kind: 'text', name: 'card', levels: ['a', 'b', 'c', 'd'], codes }] };
  const split = {
    kind: 'none',
    train: range(codes.length),
    labels: codes.map((_, row) => Number(row < payers.length)),
  };
  const [{ method }] = labelledSpecs({ transactions: { table, payers: ['card'] }, split } as never);
  expect(method.fraudsPerPayer).toBe(expected);
});
