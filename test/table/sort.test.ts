import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isSorted, sortChunks } from '../../src/table/sort.js';

const keys = fc.array(fc.oneof(fc.integer({ min: 0, max: 9 }), fc.constant(Number.NaN)), {
  maxLength: 150,
  size: 'max',
});

async function* chunksOf(lists) {
  for (const [chunk, list] of lists.entries()) {
    const levels = list.map((_, row) => `${chunk}/${row}`);
    const columns = [
      { kind: 'number', name: 'key', values: Float64Array.from(list) } as const,
      { kind: 'text', name: 'place', codes: Int32Array.from(levels.keys()), levels } as const,
    ];
    yield { rows: list.length, columns };
  }
}

test('sorting through disk equals a stable sort in memory, with missing keys last', async () => {
  const property = fc.asyncProperty(
    fc.array(keys, { maxLength: 4 }),
    fc.constantFrom(100, 1e6),
    async (lists, cells) => {
      const rank = (key) => (Number.isNaN(key) ? 10 : key);
      const expected = lists
        .flatMap((list, chunk) => list.map((key, row) => [key, `${chunk}/${row}`]))
        .sort((a, b) => rank(a[0]) - rank(b[0]));
      const found = [];
      for await (const { columns } of sortChunks(chunksOf(lists), 'key', {}, cells)) {
        const [key, place] = columns;
        if (key.kind === 'text' || place.kind !== 'text') throw new Error('The kinds changed.');
        found.push(...Array.from(key.values, (value, row) => [value, place.levels[place.codes[row]]]));
      }
      expect(found).toEqual(expected);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 12 });
});

test('order is checked across chunks', async () => {
  expect(await isSorted(chunksOf([[1, Number.NaN, 2], [2]]), 'key')).toBe(true);
  expect(await isSorted(chunksOf([[1, 3, Number.NaN], [2]]), 'key')).toBe(false);
});
