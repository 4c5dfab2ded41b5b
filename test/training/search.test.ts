import { describe, expect, test } from 'vitest';
import { gather, range } from '../../src/core/arrays.js';
import { matrix, takeRows } from '../../src/core/matrix.js';
import { Random } from '../../src/core/random.js';
import { fit, score } from '../../src/methods/registry.js';
import { averagePrecision } from '../../src/metrics/ranking.js';
import { stratifiedFolds } from '../../src/training/folds.js';
import { crossValidate } from '../../src/training/search/cross-validate.js';
import { search } from '../../src/training/search/search.js';
import { plantedFrauds } from '../support/samples.js';

/** Frauds lie on a ring round the genuine rows, where no straight line finds them. */
function ring(rows = 600) {
  const random = new Random(1);
  const points = Array.from({ length: rows }, () => [random.normal(), random.normal()]);
  return {
    x: matrix(points),
    y: Uint8Array.from(points, (point) => Number(Math.hypot(...point) + 0.2 * random.normal() > 2)),
  };
}

const untimed = (result) => JSON.stringify(result, (key, value) => (key === 'fitSeconds' ? undefined : value));

describe('crossValidate', () => {
  test('gives the figures of a plain loop over the folds', async () => {
    const { x, y } = ring();
    const { folds, averagePrecision: summary } = await crossValidate({ kind: 'svm' }, { x, y }, { folds: 3 });
    for (const [at, { train, test }] of stratifiedFolds(y, { folds: 3 }).entries()) {
      const model = await fit({ kind: 'svm' }, { x: takeRows(x, train), y: gather(y, train) });
      const on = async (rows) => averagePrecision(gather(y, rows), await score(model, takeRows(x, rows)));
      expect(folds[at]).toMatchObject({ averagePrecision: await on(test), trainingAveragePrecision: await on(train) });
    }
    expect(summary.mean).toBeCloseTo(folds.reduce((total, fold) => total + fold.averagePrecision, 0) / 3, 12);
  });

  test('finds nothing in pure noise, with SMOTE and a forest', async () => {
    const random = new Random(3);
    const x = matrix(
      Float32Array.from({ length: 10_000 }, () => random.normal()),
      1000,
      10,
    );
    const data = { x, y: new Uint8Array(1000).fill(1, 0, 20) };
    const result = await crossValidate({ kind: 'random-forest', trees: 30 }, data, { resample: { kind: 'smote' } });
    expect(Math.abs(result.rocAuc.mean - 0.5)).toBeLessThan(0.2);
    expect(result.trainingAveragePrecision.mean).toBeGreaterThan(0.9);
  });

  test('names a fold with no fraud and leaves it out, and refuses when all are so', async () => {
    const { x, y } = plantedFrauds(400);
    const times = new Float64Array(range(400));
    const result = await crossValidate({ kind: 'logistic' }, { x, y: y.slice().fill(0, 300), times }, { folds: 3 });
    expect(result.folds).toHaveLength(2);
    expect(result.warnings).toEqual([expect.stringMatching(/^Fold 3 of 3 has no fraud among its 100 validation rows/)]);
    await expect(crossValidate({ kind: 'logistic' }, { x, y: y.slice().fill(0, 20), times })).rejects.toThrow(
      /Fold 1 of 5 has no fraud/,
    );
  });
});

describe('search', () => {
  const grid = { kernel: ['linear', 'poly', 'rbf'], c: [0.1, 10], gamma: [0.1, 1], degree: [1, 3] };

  test('fits each distinct combination once, and finds the kernel that suits the data', async () => {
    const { trials, best, test, curves } = await search({ kind: 'svm' }, ring(), { grid, folds: 3 });
    const count = (kernel) => trials.filter(({ settings }) => settings.kernel === kernel).length;
    expect(grid.kernel.map(count)).toEqual([2, 8, 4]);
    expect(trials[0].settings).toEqual({ kernel: 'linear', c: 0.1 });
    expect(best.settings.kernel).toBe('rbf');
    expect(test.averagePrecision).toBeGreaterThan(0.8);
    const curve = curves.find(({ option, series }) => option === 'c' && series === 'svm kernel=rbf');
    expect(curve.held).toEqual({ kernel: 'rbf', gamma: best.settings.gamma });
    expect(curve.points.map(({ value }) => value)).toEqual([0.1, 10]);
    expect(curve.points.map(({ validation }) => validation)).toContain(best.averagePrecision);
  });

  test('chooses and fits without a look at the test rows', async () => {
    const data = ring();
    const run = () => search({ kind: 'svm' }, data, { grid: { c: [1, 10] }, scale: 'standard' });
    const { test: first, ...chosen } = await run();
    for (const row of first.rows) data.x.values.fill(row, row * 2, row * 2 + 2);
    const { test: second, ...again } = await run();
    expect(untimed(again)).toBe(untimed(chosen));
    expect(second.averagePrecision).toBeLessThan(0.5);
  });

  test('draws distinct random trials within ranges, whole where they must be', async () => {
    const options = { grid: { c: '0.01..10', degree: '1..3' }, trials: 12, folds: 2 };
    const { trials } = await search({ kind: 'svm', kernel: 'poly' }, ring(200), options);
    const costs = trials.map(({ settings }) => settings.c);
    expect(new Set(costs).size).toBe(12);
    expect(costs.every((c) => c >= 0.01 && c <= 10) && costs.some((c) => c < 0.1)).toBe(true);
    expect(new Set(trials.map(({ settings }) => settings.degree))).toEqual(new Set([1, 2, 3]));
  });

  test('spreads a range over five points in a grid', async () => {
    const { trials } = await search({ kind: 'logistic' }, plantedFrauds(300), { grid: { c: '0.01..100' }, folds: 2 });
    expect(trials.map(({ settings }) => settings.c)).toEqual([0.01, 0.1, 1, 10, 100]);
  });

  test('records settings that cannot be fitted, and goes on', async () => {
    const { trials, failed } = await search({ kind: 'svm', kernel: 'poly', degree: 9 }, ring(200), {
      grid: { gamma: [0.1, 1e9] },
      folds: 2,
    });
    expect(trials).toHaveLength(1);
    expect(failed).toEqual([{ method: 'svm', settings: { gamma: 1e9 }, problem: expect.stringMatching(/too large/) }]);
  });

  test.each([
    [{ gama: [1] }, /Did you mean "gamma"/],
    [{ c: [1, -1] }, /"c" cannot be -1/],
    [{ c: '5..1' }, /not a range/],
  ])('refuses the grid %o', (bad, message) =>
    expect(search({ kind: 'svm' }, ring(), { grid: bad })).rejects.toThrow(message),
  );
});
