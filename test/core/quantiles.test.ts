import fc from 'fast-check';
import { expect, test } from 'vitest';
import { quantiles } from '../../src/core/quantiles.js';

test('quantiles equal interpolation in the sorted values, and leave NaN out', () => {
  const values = fc.array(fc.oneof(fc.integer({ min: -5, max: 5 }), fc.constant(Number.NaN)), { minLength: 1 });
  const property = fc.property(values, fc.array(fc.double({ min: 0, max: 1, noNaN: true })), (given, shares) => {
    const sorted = given.filter((value) => !Number.isNaN(value)).sort((a, b) => a - b);
    fc.pre(sorted.length > 0);
    for (const [at, found] of quantiles(given, shares).entries()) {
      const position = shares[at] * (sorted.length - 1);
      const [below, above] = [sorted[Math.floor(position)], sorted[Math.ceil(position)]];
      expect(found).toBeCloseTo(below + (above - below) * (position % 1), 9);
    }
  });
  fc.assert(property, { seed: 1 });
});
