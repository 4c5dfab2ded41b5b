import fc from 'fast-check';
import { expect, test } from 'vitest';
import { extentAt, keepWithin, merged } from '../../src/core/arrays.js';

const cells = fc.array(fc.tuple(fc.constantFrom(0, 1, 2, 3, Number.NaN), fc.boolean()), { maxLength: 12 });
const rowsOf = (all, wanted) => Int32Array.from([...all.keys()].filter((row) => all[row][1] === wanted));

test('the rows within bounds are those that a plain filter keeps, and their extent is that of their values', () => {
  const property = fc.property(cells, fc.nat(3), fc.nat(4), (all, from, until) => {
    const [values, rows] = [Float64Array.from(all, ([value]) => value), rowsOf(all, true)];
    const expected = [...rows].filter((row) => values[row] >= from && values[row] < until);
    expect([...keepWithin(rows, values, from, until)]).toEqual(expected);
    const known = Array.from(rows, (row) => values[row]).filter((value) => !Number.isNaN(value));
    expect(extentAt(values, rows)).toEqual([Math.min(...known), Math.max(...known)]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('merging two parts of a list gives the list', () => {
  const property = fc.property(cells, (all) => {
    expect([...merged(rowsOf(all, true), rowsOf(all, false))]).toEqual([...all.keys()]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
