import fc from 'fast-check';
import { expect, test } from 'vitest';
import { averagePrecision, rocAuc } from '../../src/metrics/ranking.js';
import { precisionAtK } from '../../src/metrics/thresholds.js';
import { pairwiseAuc } from '../support/samples.js';

const score = fc.oneof(fc.integer({ min: 0, max: 4 }), fc.double({ noNaN: true }));
const rows = fc
  .array(fc.record({ y: fc.integer({ min: 0, max: 1 }), score, weight: fc.integer({ min: 1, max: 3 }) }), {
    maxLength: 60,
  })
  .filter((all) => new Set(all.map(({ y }) => y)).size === 2);
const column = (all, name) => all.map((row) => row[name]);

/** The mean, over frauds, of the precision among all rows that score at least as high. */
function plainAveragePrecision(all) {
  const frauds = all.filter(({ y }) => y);
  const precisions = frauds.map(({ score }) => {
    const flagged = all.filter((row) => row.score >= score);
    return flagged.filter(({ y }) => y).length / flagged.length;
  });
  return precisions.reduce((a, b) => a + b) / frauds.length;
}

test('equal scores give the fraud rate and one half', () => {
  const y = Uint8Array.from({ length: 100 }, (_, row) => Number(row === 0));
  expect(averagePrecision(y, new Float64Array(100))).toBe(0.01);
  expect(rocAuc(y, new Float64Array(100))).toBe(0.5);
});

test('both areas equal their definitions, with a weight counting as repeated rows', () => {
  const property = fc.property(rows, (all) => {
    const repeated = all.flatMap((row) => new Array(row.weight).fill(row));
    const given = [column(all, 'y'), column(all, 'score'), column(all, 'weight')];
    expect(averagePrecision(...given)).toBeCloseTo(plainAveragePrecision(repeated), 12);
    expect(rocAuc(...given)).toBeCloseTo(pairwiseAuc(column(repeated, 'y'), column(repeated, 'score')), 12);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('precision at k gives each tied row its share of the places left', () => {
  const property = fc.property(rows, fc.integer({ min: 1, max: 70 }), (all, k) => {
    const chance = ({ score }) => {
      const [above, tied] = [all.filter((row) => row.score > score), all.filter((row) => row.score === score)];
      return Math.min(1, Math.max(0, k - above.length) / tied.length);
    };
    const expected = all.reduce((total, row) => total + row.y * chance(row), 0) / Math.min(k, all.length);
    expect(precisionAtK(column(all, 'y'), column(all, 'score'), k)).toBeCloseTo(expected, 12);
  });
  fc.assert(property, { seed: 2 });
});

test('one class, a NaN score, a stray label and unequal lengths are refused', () => {
  expect(() => rocAuc([0, 0], [1, 2])).toThrow(/no row is a fraud/);
  expect(() => rocAuc([0, 1], [1, Number.NaN])).toThrow(/row 1/);
  expect(() => rocAuc([-1, 1], [1, 2])).toThrow(/label of row 0 is -1/);
  expect(() => rocAuc([0, 1], [1])).toThrow(/2 labels, 1 scores/);
});
