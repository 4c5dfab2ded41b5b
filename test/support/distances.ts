import fc from 'fast-check';
import { matrix } from '../../src/core/matrix.js';
import { Random } from '../../src/core/random.js';

export function distance(a, row, b, other, metric = 'euclidean') {
  let total = 0;
  for (let col = 0; col < a.cols; col++) {
    const gap = Math.abs(a.values[row * a.cols + col] - b.values[other * b.cols + col]);
    total += metric === 'manhattan' ? gap : gap * gap;
  }
  return metric === 'manhattan' ? total : Math.sqrt(total);
}

export const distancesFrom = (x, row, metric = 'euclidean') =>
  Float64Array.from({ length: x.rows }, (_, other) => distance(x, row, x, other, metric));

/** Row `row` lies near the centre `row % count`. */
export function blobs({ rows, cols, count, spacing, seed = 1 }) {
  const random = new Random(seed);
  const centres = Array.from({ length: count * cols }, () => spacing * random.normal());
  const values = Float32Array.from({ length: rows * cols }, (_, at) => centres[at % centres.length] + random.normal());
  return matrix(values, rows, cols);
}

const distortions = {
  none: (value) => value,
  ties: (value) => Math.round(value / 2),
  offset: (value) => 1e6 + value,
  tiny: (value) => value * 1e-25,
  huge: (value) => value * 1e25,
  strays: (value, at) => (at % 97 === 0 ? value * 1e7 : value),
  heavyTails: (value) => value ** 5,
};

/** Clustered rows of the shapes and scales that defeat careless rounding. */
export const awkwardMatrix = fc
  .record({
    rows: fc.oneof(fc.integer({ min: 3, max: 70 }), fc.integer({ min: 120, max: 400 })),
    cols: fc.constantFrom(1, 2, 3, 4, 7, 30),
    count: fc.integer({ min: 1, max: 9 }),
    spacing: fc.constantFrom(2, 8),
    seed: fc.nat(),
    distortion: fc.constantFrom(...Object.keys(distortions)),
  })
  .map((shape) => matrix(blobs(shape).values.map(distortions[shape.distortion]), shape.rows, shape.cols));

export const anyMetric = fc.constantFrom('euclidean', 'manhattan');
