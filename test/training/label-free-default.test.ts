import { expect, test } from 'vitest';
import { Random } from '../../src/core/random.js';
import { detect } from '../../src/index.js';

test('the rare value of a nearly constant column leaves most of the alerts to odd rows', async () => {
  const random = new Random(1);
  const isOdd = (row) => row % 100 === 1;
  const rows = Array.from({ length: 2000 }, (_, row) => ({
    excess: row % 70 ? 400 : 700,
    ...Object.fromEntries(['a', 'b', 'c', 'd'].map((name) => [name, random.normal() + (isOdd(row) ? 3 : 0)])),
  }));
  const { scores } = await detect(rows);
  const top = [...rows.keys()].sort((a, b) => scores[b] - scores[a]).slice(0, 20);
  expect(top.filter(isOdd).length).toBeGreaterThanOrEqual(10);
});
