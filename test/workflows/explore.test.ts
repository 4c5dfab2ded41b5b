import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { command } from '../../src/cli/commands/explore.js';
import { sum } from '../../src/core/arrays.js';
import { Random } from '../../src/core/random.js';
import { detect } from '../../src/outputs/detect.js';
import { explore } from '../../src/outputs/explore.js';
import { readPlainCsv } from '../support/cli.js';
import { orders } from '../support/orders.js';
import { scratchFolder } from '../support/scratch.js';

/** Three shops whose sales differ in `size` alone, and ten scattered frauds. */
function shops(rows = 600) {
  const random = new Random(5);
  return Array.from({ length: rows }, (_, row) => {
    const fraud = Number(row % 60 === 59);
    const size = [100, 130, 170][row % 3] + random.normal() + fraud * 8 * (row % 7 ? 1 : -1);
    return { size, speed: random.normal() + fraud * (4 + row / 100), is_fraud: fraud };
  });
}

const out = scratchFolder();
let found = null;
beforeAll(async () => {
  found = await explore(shops(), { scale: 'none', keep: 'speed', minSamples: 8, sweepEps: '1.5,0.01', eps: 1.5, out });
});

test('the silhouette picks the planted clusters, and their profiles name the column that parts them', () => {
  const { k, elbow, profiles } = found.kmeans;
  expect([k, elbow.length, elbow[0].silhouette]).toEqual([3, 10, undefined]);
  const means = profiles.map(({ traits }) => traits.find(({ feature }) => feature === 'size').mean);
  expect(means.map(Math.round).sort()).toEqual([100, 130, 170]);
  expect(found.dbscan).toMatchObject({ clusters: 3, fraudsInNoise: 10 });
  expect(found.dbscan.sweep[0]).toMatchObject({ eps: 0.01, minSamples: 4, clusters: 0, noise: 600 });
});

test('the k-distance curve runs from the least to the greatest distance to the 7th other row', () => {
  const rows = shops();
  const seventh = rows.map(
    (a) => rows.map((b) => Math.hypot(a.size - b.size, a.speed - b.speed)).sort((p, q) => p - q)[7],
  );
  const { curve } = found.kDistance;
  expect(curve[0].distance).toBeCloseTo(Math.min(...seventh), 4);
  expect(curve.at(-1)).toEqual({ percentile: 100, distance: expect.closeTo(Math.max(...seventh), 4) });
});

test('unscaled, the wide column is the first component; standardised, it is not', () => {
  const first = Object.fromEntries(found.explainedVariance.map(({ scale, ratios }) => [scale, ratios[0]]));
  expect(first.none).toBeGreaterThan(0.99);
  expect(first.standard).toBeLessThan(0.65);
  const { pca, columns } = found.points;
  expect(pca[0][1] - pca[0][0]).toBeCloseTo(columns[0].values[1] - columns[0].values[0], 1);
});

test('the files and the summary agree with the result', () => {
  const points = readPlainCsv(join(out, 'points.csv'));
  expect(points.map(({ size }) => Number(size))).toEqual(shops().map(({ size }) => size));
  for (const density of ['core', 'border', 'noise']) {
    expect(points.filter((point) => point.density === density).length).toBe(found.dbscan[density]);
  }
  expect(readPlainCsv(join(out, 'sweep.csv')).map(({ noise }) => Number(noise))).toEqual(
    found.dbscan.sweep.map(({ noise }) => noise),
  );
  expect(JSON.parse(readFileSync(join(out, 'result.json'), 'utf8')).kDistance).toEqual(found.kDistance);
  expect(command.summary(found, {})).toContain(`suggested eps ${found.kDistance.suggestedEps}`);
});

test("the suggested settings give detect the same noise, and the alerts are detect's without labels", async () => {
  const rows = orders(800);
  const { dbscan, points, warnings } = await explore(rows, { maxK: 2 });
  const set = { eps: dbscan.eps, minSamples: dbscan.minSamples };
  const byDensity = await detect(rows, { method: 'dbscan', set, split: 'none', flag: 'method' });
  expect([...byDensity.isAlert]).toEqual(points.density.map((density) => Number(density === 'noise')));
  expect((await detect(rows, { ignore: 'is_fraud' })).isAlert).toEqual(points.alert);
  expect(warnings.join()).not.toMatch(/test rows/);
});

test('a sample is stated, and its map still holds every alert and known fraud', async () => {
  const rows = orders(3000);
  const { points, fitted, map, alerts, warnings } = await explore(rows, { fitRows: 500, points: 100, maxK: 2 });
  expect([fitted.rows, map.sampled, sum(points.isSampled)]).toEqual([500, 100, 100]);
  expect(warnings.join()).toContain('a random 500 of 3,000 rows');
  expect([alerts.rows, sum(points.alert)]).toEqual([30, 30]);
  const frauds = rows.flatMap((row, index) => (row.is_fraud ? index + 1 : []));
  expect([...points.row.filter((_, at) => points.label[at] === 1)]).toEqual(frauds);
});

test.each([
  ['six rows of one column', [1, 2, 3, 5, 8, 40.5].map((amount) => ({ amount }))],
  ['two distinct rows', Array.from({ length: 90 }, (_, row) => ({ amount: row % 9 ? 5 : 70, fee: 1 }))],
  ['labels of one class', shops(50)],
])('%s give a finite result', async (_, rows) => {
  const exploration = await explore(rows);
  const { tsne, pca } = exploration.points;
  expect([...tsne, ...pca].every((axis) => axis.every(Number.isFinite))).toBe(true);
  expect(command.summary(exploration, {})).not.toMatch(/NaN|undefined|Infinity/);
});

test('a perplexity above the rows, too few rows and a bad sweep are refused', async () => {
  await expect(explore(shops(20), { perplexity: 50 })).rejects.toThrow('perplexity of 50 with only 20 rows');
  await expect(explore(shops(3))).rejects.toThrow('at least 5 rows');
  await expect(explore(shops(20), { sweepEps: '1,wide' })).rejects.toThrow('numbers above 0');
});
