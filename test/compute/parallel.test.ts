import { expect, test } from 'vitest';
import { setThreads, startWorkers, withWorkspace } from '../../src/compute/parallel.js';
import { Workspace } from '../../src/compute/workspace.js';
import { fit, score } from '../../src/methods/registry.js';
import { plantedFrauds } from '../support/samples.js';

const { x } = plantedFrauds(60_000, 20);
const forest = await fit({ kind: 'isolation-forest', trees: 600 }, { x });

test('work that is paused and shared among threads gives the bytes of one thread', async () => {
  setThreads(1);
  const alone = Buffer.from((await score(forest, x)).buffer);
  setThreads(4);
  await startWorkers();
  for (const scores of await Promise.all([score(forest, x), score(forest, x)])) {
    expect(Buffer.from(scores.buffer).equals(alone)).toBe(true);
  }
});

test('a long call reports progress, lets timers run, and can be cancelled from one', async () => {
  const seen = [];
  await score(forest, x, { onProgress: ({ done, total }) => seen.push(done / total) });
  expect(seen).toEqual(seen.toSorted());
  expect(seen.at(-1)).toBe(1);
  const controller = new AbortController();
  setTimeout(() => controller.abort(), 0);
  await expect(score(forest, x, { signal: controller.signal })).rejects.toMatchObject({ name: 'AbortError' });
});

test('arrays outlive growth, and zeros are zero in reused memory', async () => {
  await withWorkspace(async (space) => {
    const first = space.copy(Int32Array.of(1, 2, 3));
    const free = space.mark();
    space.reserve(Uint8Array, 20e6).fill(9);
    free();
    expect(space.zeros(Uint8Array, 30e6).includes(9)).toBe(false);
    expect([...first]).toEqual([1, 2, 3]);
  });
});

test('what cannot fit in 4 GiB is refused, with a way out', () => {
  expect(() => new Workspace().reserve(Float64Array, 2 ** 30)).toThrow(/8\.0 GiB.*\n.*--sample/);
});

test('a bad value in a batch that is loaded beside other work is named by its row, and spoils no later call', async () => {
  const values = x.values.slice();
  values[59_000 * x.cols + 3] = Infinity;
  const before = await score(forest, x);
  await expect(score(forest, { ...x, values })).rejects.toThrow('row 59000, column 3');
  expect(Buffer.from((await score(forest, x)).buffer).equals(Buffer.from(before.buffer))).toBe(true);
});
