import { expect, test } from 'vitest';
import { matrix } from '../../src/core/matrix.js';

test('null is a missing value, and not 0', () => {
  expect([...matrix([[1, null]]).values]).toEqual([1, Number.NaN]);
  expect([...matrix([1, null], 1, 2).values]).toEqual([1, Number.NaN]);
});

test.each([[undefined], [[1, 2, 3]], [Float32Array.of(1, 2)]])('%o without a shape is refused', (values) => {
  expect(() => matrix(values)).toThrow(/needs its shape/);
});
