import { expect, test } from 'vitest';
import { range, sum } from '../../src/core/arrays.js';
import { matrix } from '../../src/core/matrix.js';
import { expectedPathLength } from '../../src/methods/isolation-forest/score.js';
import { explain, fit, score } from '../../src/methods/registry.js';
import answers from '../fixtures/trees.json';
import { largestGap } from '../support/trees.js';

test("a large forest comes close to scikit-learn's", async () => {
  const x = matrix(answers.x);
  const scores = await score(await fit({ kind: 'isolation-forest', trees: 2000 }, { x }), x);
  expect(largestGap(scores, answers.isolation)).toBeLessThan(0.012);
  expect(Math.abs(sum(scores) - sum(answers.isolation)) / x.rows).toBeLessThan(0.002);
});

test('the expected path length is near 2 H(n - 1) - 2 (n - 1) / n', () => {
  const harmonic = sum(Array.from(range(255), (term) => 1 / (term + 1)));
  expect(expectedPathLength(256)).toBeCloseTo(2 * harmonic - (2 * 255) / 256, 2);
  expect([1, 2].map(expectedPathLength)).toEqual([0, 1]);
});

test.each([1, 8, 13])('with %d trees, a lone row and its alike fellows get the closed form', async (trees) => {
  const x = matrix(Array.from(range(64), (row) => [3, Number(row === 0)]));
  const model = await fit({ kind: 'isolation-forest', trees }, { x });
  const [lone, usual] = await score(model, x);
  expect(lone).toBeCloseTo(2 ** (-1 / expectedPathLength(64)), 6);
  expect(usual).toBeCloseTo(2 ** (-(1 + expectedPathLength(63)) / expectedPathLength(64)), 6);
  const [constant, telling, base] = await explain(model, x);
  expect(Math.abs(constant)).toBe(0);
  expect(telling + base).toBeCloseTo(lone, 9);
});

test('identical rows all score one half', async () => {
  const x = matrix(new Float32Array(600), 300, 2);
  expect((await score(await fit({ kind: 'isolation-forest' }, { x }), x))[0]).toBeCloseTo(0.5, 6);
});
