import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matrix } from '../../src/core/matrix.js';
import { kDistances, nearestNeighbours } from '../../src/methods/neighbours/k-nearest.js';
import answers from '../fixtures/clustering.json';
import { anyMetric, awkwardMatrix, blobs, distancesFrom } from '../support/distances.js';

test.each(['euclidean', 'manhattan'])("%s k-distances are scikit-learn's", async (metric) => {
  const found = await kDistances(matrix(answers.x), { k: 5, metric });
  expect([...found]).toEqual(answers[metric].kDistances.map((value) => expect.closeTo(value, 6)));
});

test('the neighbours are those that comparing every pair gives', async () => {
  const property = fc.asyncProperty(awkwardMatrix, anyMetric, fc.nat(80), async (x, metric, wanted) => {
    const k = 1 + (wanted % (x.rows - 1));
    const { indexes, distances } = await nearestNeighbours(x, { k, metric });
    const farthest = await kDistances(x, { k, metric });
    for (let row = 0; row < x.rows; row += 5) {
      const all = distancesFrom(x, row, metric);
      const expected = all.toSorted().subarray(1, k + 1);
      const own = indexes.subarray(row * k, (row + 1) * k);
      const differs = (value, rank) => !(Math.abs(value - expected[rank]) <= 1e-13 * value);
      expect(distances.subarray(row * k, (row + 1) * k).some(differs)).toBe(false);
      expect(Array.from(own, (other) => all[other]).some(differs)).toBe(false);
      expect(new Set([row, ...own]).size).toBe(k + 1);
      expect(farthest[row]).toBe(distances[(row + 1) * k - 1]);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 120 });
});

test('400 columns stay exact', async () => {
  const x = blobs({ rows: 300, cols: 400, count: 3, spacing: 1 });
  const found = await kDistances(x, { k: 7 });
  for (const row of [0, 150, 299]) expect(found[row]).toBeCloseTo(distancesFrom(x, row).sort()[7], 10);
});

test('many copies of one row are neighbours at distance 0', async () => {
  const found = await kDistances(matrix(new Float32Array(300_000).fill(2), 100_000, 3), { k: 4 });
  expect(found.every((value) => value === 0)).toBe(true);
});

test('too few rows, a missing k and a missing value are refused', async () => {
  const x = matrix([[1], [2], [4]]);
  await expect(kDistances(x, { k: 3 })).rejects.toThrow('k = 3 needs at least 4 rows');
  await expect(kDistances(x)).rejects.toThrow('"k" is required');
  await expect(kDistances(matrix([[1], [Number.NaN]]), { k: 1 })).rejects.toThrow('NaN at row 1, column 0');
});
