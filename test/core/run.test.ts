import { expect, test } from 'vitest';
import { breathe } from '../../src/core/run.js';
import { fit, matrix, pca } from '../../src/index.js';

test('progress is reported although steps that report nothing use up the bursts', async () => {
  const seen = [];
  const run = { onProgress: ({ done }) => seen.push(done) };
  await breathe(run);
  await breathe(run, { stage: 'Counting', done: 1, total: 2 });
  expect(seen).toEqual([1]);
});

const x = matrix(Array.from({ length: 20 }, (_, row) => [row, row % 3]));
const y = Uint8Array.from({ length: 20 }, (_, row) => Number(row > 15));

test.each([
  ['pca', (run) => pca(x, run)],
  ...['pca', 'tree', 'svm'].map((kind) => [`fit of ${kind}`, (run) => fit({ kind }, { x, y }, run)]),
])('even a short %s reports that it is done', async (_, call) => {
  const seen = [];
  await call({ onProgress: (progress) => seen.push(progress) });
  expect(seen.at(-1).done).toBe(seen.at(-1).total);
});
