import { expect, test } from 'vitest';
import { matrix } from '../../src/core/matrix.js';
import { fitMethod } from '../../src/methods/fitting.js';
import { mahalanobis } from '../../src/methods/mahalanobis/fit.js';
import { mahalanobisScorer } from '../../src/methods/mahalanobis/score.js';
import { applyScorer } from '../../src/methods/scoring.js';
import { blobs, expectClose, peer } from '../support/densities.js';

const apply = async (job, x, options = {}) =>
  applyScorer(mahalanobisScorer, job, await fitMethod(mahalanobis, options, { x }), x);

test("with nothing trimmed, distances are scikit-learn's", async () => {
  expectClose(await apply('score', peer.x, { trim: 0 }), peer.mahalanobis, 4);
});

test('a group of frauds cannot mask itself, and its column takes the blame', async () => {
  const x = blobs([
    [950, [0, 0, 0]],
    [50, [0, 12, 0]],
  ]);
  expect((await apply('score', x, { trim: 0 }))[999]).toBeLessThan(6);
  expect(Math.min(...(await apply('score', x)).subarray(950))).toBeGreaterThan(9);
  const [first, second, third, base] = (await apply('explain', x)).subarray(-4);
  expect(second).toBeGreaterThan(10 * Math.abs(first + third));
  expect(base).toBeCloseTo(0, 4);
});

test('a rare flag counts by its rarity, not without bound', async () => {
  const { values } = blobs([[1000, [0, 0]]]);
  const x = matrix(
    values.map((value, at) => (at % 2 ? Number(at < 20) : value)),
    1000,
    2,
  );
  expect((await apply('explain', x))[1]).toBeCloseTo(10, 0);
});
