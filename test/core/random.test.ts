import { expect, test } from 'vitest';
import { Random } from '../../src/core/random.js';

test('normal draws have mean 0 and variance 1, and streams of one seed are unrelated', () => {
  const [a, b] = [new Random(7, 0), new Random(7, 1)];
  const pairs = Array.from({ length: 40_000 }, () => [a.normal(), b.normal()]);
  const mean = (of) => pairs.reduce((total, pair) => total + of(pair), 0) / pairs.length;
  expect(mean(([x]) => x)).toBeCloseTo(0, 1);
  expect(mean(([x]) => x * x)).toBeCloseTo(1, 1);
  expect(Math.abs(mean(([x, y]) => x * y))).toBeLessThan(0.02);
});

test.each([2, 60, 100])('a sample of %i from 100 is ascending, distinct and even', (size) => {
  const random = new Random(3);
  let low = 0;
  for (let round = 0; round < 1000; round++) {
    const picked = [...random.sample(100, size)];
    expect([...new Set(picked)].sort((a, b) => a - b)).toEqual(picked);
    expect(picked).toHaveLength(size);
    low += picked.filter((index) => index < 50).length;
  }
  expect(low / (1000 * size)).toBeCloseTo(0.5, 1);
});
