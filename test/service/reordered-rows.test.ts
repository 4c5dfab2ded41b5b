import fc from 'fast-check';
import { expect, test } from 'vitest';
import { slicesOf } from '../../src/core/arrays.js';
import { tablesOfPages } from '../../src/service/history/reordered-rows.js';

const nameOf = (row) => (row % 4 === 0 ? undefined : `row ${row}`);
const ALL = Array.from({ length: 40 }, (_, row) => row);

async function* chunksOf(size, onRead = () => {}) {
  for (const rows of slicesOf(ALL, size)) {
    const levels = rows.flatMap((row) => nameOf(row) ?? []).reverse();
    const codes = Int32Array.from(rows, (row) => levels.indexOf(nameOf(row)));
    const values = Float64Array.from(rows);
    onRead();
    yield {
      rows: rows.length,
      columns: [
        { kind: 'number', name: 'row', values },
        { kind: 'text', name: 'name', codes, levels },
      ],
    };
  }
}

const pagesOf = (rows, size) => Array.from(slicesOf(rows, size), (page) => Int32Array.from(page));

test('any rows come in the order asked, whatever the chunks and pages', async () => {
  const size = fc.integer({ min: 1, max: 12 });
  const property = fc.asyncProperty(fc.shuffledSubarray(ALL), size, size, async (rows, chunkRows, pageRows) => {
    const found = [];
    for await (const { columns } of tablesOfPages(chunksOf(chunkRows), pagesOf(rows, pageRows))) {
      const [{ values }, { codes, levels }] = columns;
      found.push(...Array.from(values, (row, at) => [row, levels[codes[at]]]));
    }
    expect(found).toEqual(rows.map((row) => [row, nameOf(row)]));
  });
  await fc.assert(property, { seed: 1 });
});

test('a file in order is read no further than each page needs', async () => {
  let read = 0;
  const readAtPages = [];
  for await (const _ of tablesOfPages(
    chunksOf(10, () => read++),
    pagesOf(ALL, 8),
  ))
    readAtPages.push(read);
  expect(readAtPages).toEqual([1, 2, 3, 4, 4]);
});
