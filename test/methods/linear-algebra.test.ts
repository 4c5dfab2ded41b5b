import fc from 'fast-check';
import { CholeskyDecomposition, Matrix as Dense, inverse, solve } from 'ml-matrix';
import { expect, test } from 'vitest';
import { withWorkspace } from '../../src/compute/parallel.js';
import { matrix } from '../../src/core/matrix.js';
import { Random } from '../../src/core/random.js';
import { solveSymmetric, whitener } from '../../src/methods/linear-algebra/cholesky.js';
import { symmetricEigen } from '../../src/methods/linear-algebra/eigen.js';
import { moments, spread } from '../../src/methods/linear-algebra/moments.js';

const inWorkspace = (measure, x, { weights, ...options } = {}) =>
  withWorkspace((space) =>
    measure(space, { ...x, values: space.copy(x.values) }, { ...options, weights: weights && space.copy(weights) }, {}),
  );

function noise(rows, cols, offset = 0) {
  const random = new Random(rows + cols);
  const values = Float32Array.from({ length: rows * cols }, () => offset + random.normal());
  return matrix(values, rows, cols);
}

test('moments equal plain weighted sums, for any shape', async () => {
  const shapes = [fc.integer({ min: 1, max: 400 }), fc.integer({ min: 1, max: 21 }), fc.boolean()];
  const property = fc.asyncProperty(...shapes, async (rows, cols, diagonal) => {
    const x = noise(rows, cols);
    const weights = Float32Array.from({ length: rows }, (_, row) => (row + 1) % 3);
    const total = (term) => weights.reduce((sum, weight, row) => sum + weight * term(x.values.subarray(row * cols)), 0);
    const { weight, sums, products } = await inWorkspace(moments, x, { weights, diagonal });
    expect(weight).toBe(total(() => 1));
    const errors = [
      ...sums.map((sum, col) => sum - total((row) => row[col])),
      ...products.map((sum, at) => sum - total((row) => row[diagonal ? at : Math.floor(at / cols)] * row[at % cols])),
    ];
    expect(errors).toHaveLength(cols + (diagonal ? cols : cols * cols));
    expect(Math.max(...errors.map(Math.abs))).toBeLessThan(1e-5 * rows);
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test('a covariance keeps its digits far from the origin, over several waves of slices', async () => {
  const x = noise(300_000, 1, 1e5);
  const mean = x.values.reduce((sum, value) => sum + value, 0) / x.rows;
  const found = await inWorkspace(spread, x);
  expect(found.mean[0]).toBeCloseTo(mean, 6);
  expect(found.covariance[0]).toBeCloseTo(x.values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / x.rows, 5);
});

test('values whose squares overflow are refused', async () => {
  await expect(inWorkspace(spread, matrix([[1e30], [-1e30]]))).rejects.toThrow(/too large to square/);
});

test('a covariance too wide to factorise is refused at once', async () => {
  await expect(inWorkspace(spread, noise(2, 2001))).rejects.toThrow(/limit of 2000/);
});

const solved = (square, target) =>
  withWorkspace((space) => solveSymmetric(space, Float64Array.from(square), Float64Array.from(target), {}));
const whitened = (square) => withWorkspace((space) => whitener(space, Float64Array.from(square), {}));

test('factorisations give the closed forms', async () => {
  const close = (values) => values.map((value) => expect.closeTo(value, 6));
  expect([...(await solved([4, 2, 2, 10], [8, 22]))]).toEqual(close([1, 2]));
  expect([...(await whitened([4, 2, 2, 10]))]).toEqual(close([1 / 2, -1 / 6, 1 / 3]));
  const { values, vectors } = symmetricEigen(Float64Array.of(5, 2, 2, 2));
  expect([...values]).toEqual(close([6, 1]));
  expect([...vectors]).toEqual(close([2, 1, -1, 2].map((entry) => entry / Math.sqrt(5))));
});

test.each([1, 3, 4, 7, 38])(
  'a system of %i lines is solved and whitened as a general library does it',
  async (size) => {
    const { values } = noise(2 * size, size);
    const rows = Dense.from1DArray(2 * size, size, [...values]);
    const [square, target] = [rows.transpose().mmul(rows), [...values.subarray(0, size)]];
    const close = (expected) => expected.map((value) => expect.closeTo(value, 4));
    const solution = solve(square, Dense.columnVector(target)).to1DArray();
    expect([...(await solved(square.to1DArray(), target))]).toEqual(close(solution));
    const lines = inverse(new CholeskyDecomposition(square).lowerTriangularMatrix).to2DArray();
    expect([...(await whitened(square.to1DArray()))]).toEqual(
      close(lines.flatMap((line, row) => line.slice(0, row + 1))),
    );
  },
);

test('a singular system gets a finite solution', async () => {
  const [first, second, unused] = await solved([1, 1, 0, 1, 1, 0, 0, 0, 0], [2, 2, 0]);
  expect([first, second, unused]).toEqual([expect.closeTo(1, 4), expect.closeTo(1, 4), 0]);
});
