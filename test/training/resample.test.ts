import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { sum } from '../../src/core/arrays.js';
import { matrix, takeRows } from '../../src/core/matrix.js';
import { Random } from '../../src/core/random.js';
import { resample } from '../../src/training/resampling/resample.js';
import { plantedFrauds } from '../support/samples.js';

const rowsOf = ({ values, rows, cols }, from = 0) =>
  Array.from({ length: rows - from }, (_, row) => [...values.subarray((from + row) * cols, (from + row + 1) * cols)]);
const counts = ({ y }) => [y.length - sum(y), sum(y)];
const labelled = (genuine, frauds) => ({
  x: matrix([...genuine, ...frauds]),
  y: new Uint8Array(genuine.length + frauds.length).fill(1, genuine.length),
});
const sample = plantedFrauds(1000, 5);

test.each([
  [{ kind: 'under' }, [40, 40]],
  [{ kind: 'under', ratio: 0.1 }, [400, 40]],
  [{ kind: 'under', count: 123 }, [123, 40]],
  [{ kind: 'over' }, [960, 960]],
  [{ kind: 'over', ratio: '25%' }, [960, 240]],
  [{ kind: 'smote' }, [960, 960]],
  [{ kind: 'smote', count: 100 }, [960, 100]],
])('%o gives classes of %o, the same for a seed, and leaves its input alone', async (options, expected) => {
  const result = await resample(sample, options);
  expect(counts(result)).toEqual(expected);
  expect(await resample(sample, options)).toEqual(result);
  expect((await resample(sample, { ...options, seed: 1 })).x).not.toEqual(result.x);
  expect(sample).toEqual(plantedFrauds(1000, 5));
});

test.each([
  [{ kind: 'smote', ratio: 0.5, count: 3 }, /more than once/],
  [{ kind: 'over', margin: 0.1 }, /do not apply/],
  [{ kind: 'over', count: 1e12 }, /the limit is/],
  [{ kind: 'smot' }, /Did you mean "smote"/],
])('%o is refused', (options, message) => expect(resample(sample, options)).rejects.toThrow(message));

test('a size on the wrong side of the present one changes nothing, and says so', async () => {
  const result = await resample(sample, { kind: 'smote', ratio: 0.01 });
  expect(result.x).toEqual(sample.x);
  expect(result.warnings).toEqual(['Nothing was resampled: "smote" cannot take 40 frauds to 10.']);
});

test.each(['under', 'over'])('%s gives real rows with their own labels and weights', async (kind) => {
  const weights = Float64Array.from(sample.y, (_, row) => row + 1);
  const result = await resample({ ...sample, weights }, { kind });
  const rows = result.weights.map((weight) => weight - 1);
  expect(result.x).toEqual(takeRows(sample.x, rows));
  expect(result.y).toEqual(Uint8Array.from(rows, (row) => sample.y[row]));
});

describe('undersampling', () => {
  test.each([
    [10_000, 0.95, 0.05, 370],
    [100_000, 0.99, 0.01, 14_228],
  ])('keeps the textbook sample of %d rows at %d and %d', async (genuine, confidence, margin, size) => {
    const data = labelled(Array(genuine).fill([0]), [[1]]);
    expect(counts(await resample(data, { kind: 'under', confidence, margin }))).toEqual([size, 1]);
  });

  test('keeps the share of each stratum to within a row', async () => {
    const property = fc.asyncProperty(fc.integer({ min: 1, max: 959 }), fc.nat(), async (count, seed) => {
      const strata = sample.y.map((_, row) => Math.floor(Math.sqrt(row) / 3));
      const { kept } = await resample({ ...sample, strata }, { kind: 'under', count, seed });
      const genuineIn = (rows, stratum) => rows.filter((row) => !sample.y[row] && strata[row] === stratum).length;
      expect(kept.length).toBe(count + 40);
      for (const stratum of new Set(strata)) {
        expect(
          Math.abs(genuineIn(kept, stratum) - (genuineIn([...strata.keys()], stratum) * count) / 960),
        ).toBeLessThan(1);
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 20 });
  });
});

describe('SMOTE', () => {
  test('puts each new row between a fraud and one of its k nearest, on scaled columns', async () => {
    const property = fc.asyncProperty(
      fc.integer({ min: 2, max: 9 }),
      fc.integer({ min: 1, max: 4 }),
      async (cols, k) => {
        const random = new Random(cols);
        const draw = (count) =>
          Array.from({ length: count }, () =>
            Array.from({ length: cols }, (_, col) => Math.fround(random.normal() * 10 ** col)),
          );
        const frauds = draw(12);
        const deviations = frauds[0].map((_, col) => {
          const mean = sum(frauds.map((row) => row[col])) / 12;
          return Math.sqrt(sum(frauds.map((row) => (row[col] - mean) ** 2)) / 12);
        });
        const distance = (a, b) => Math.hypot(...a.map((value, col) => (value - b[col]) / deviations[col]));
        const edges = frauds.flatMap((a) =>
          frauds
            .toSorted((b, c) => distance(a, b) - distance(a, c))
            .slice(1, k + 1)
            .map((b) => [a, b]),
        );
        const { x } = await resample(labelled(draw(60), frauds), { kind: 'smote', k });
        for (const row of rowsOf(x, 72)) {
          expect(Math.min(...edges.map(([a, b]) => distance(a, row) + distance(row, b) - distance(a, b)))).toBeLessThan(
            1e-5,
          );
        }
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 15 });
  });

  test('spreads new rows evenly along the line', async () => {
    const { x } = await resample(labelled(Array(4002).fill([9]), [[0], [4]]), { kind: 'smote' });
    for (const quarter of [0, 1, 2, 3]) {
      expect(Math.abs(x.values.filter((value) => Math.floor(value) === quarter).length - 1000)).toBeLessThan(100);
    }
  });

  test('lowers k to 2 for three frauds, and says so', async () => {
    const result = await resample(labelled(Array(10).fill([0]), [[1], [2], [4]]), { kind: 'smote', k: 5 });
    expect(result).toMatchObject({ k: 2, added: 7, warnings: [expect.stringMatching(/k from 5 to 2/)] });
  });

  test('names a row with an infinite value', async () => {
    const data = labelled([[0], [0], [0]], [[1], [Infinity]]);
    await expect(resample(data, { kind: 'smote' })).rejects.toThrow(/infinite value in row 4/);
  });

  test('repeats a lone fraud, and says so', async () => {
    const result = await resample(labelled([[0], [0], [0]], [[7]]), { kind: 'smote' });
    expect([...result.x.values]).toEqual([0, 0, 0, 7, 7, 7]);
    expect(result.warnings[0]).toMatch(/no neighbour/);
  });

  test('gives every new row one real category: as a code, as a scaled group, and as undeclared indicators', async () => {
    const row = (at) => [
      at,
      (at % 3) * 4,
      ...[0, 1, 2].map((code) => (at % 3 === code ? 2 : -0.5)),
      at % 2,
      1 - (at % 2),
    ];
    const rows = Array.from({ length: 200 }, (_, at) => row(at));
    const data = {
      ...labelled(rows, rows.slice(0, 7)),
      categories: [0, 9, 0, 0, 0, 0, 0],
      groups: [{ from: 2, to: 5 }],
    };
    const added = rowsOf((await resample(data, { kind: 'smote' })).x, 207);
    expect(new Set(added.map((values) => values.slice(1).join()))).toEqual(
      new Set(rows.map((values) => values.slice(1).join())),
    );
    expect(new Set(added.map(([amount]) => amount)).size).toBe(193);
  });

  test('takes a missing value from the nearer parent alone', async () => {
    const { x } = await resample(
      labelled(Array(50).fill([5, 5]), [
        [0, Number.NaN],
        [2, 7],
      ]),
      { kind: 'smote' },
    );
    for (const [place, value] of rowsOf(x, 52)) expect(value).toBe(place < 1 ? Number.NaN : 7);
  });
});
