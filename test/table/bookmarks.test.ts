import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { withSource } from '../../src/table/source.js';
import { writeTable } from '../../src/table/write.js';
import { scratchFolder } from '../support/scratch.js';
import { fileOf } from '../support/tables.js';

const ROWS = 60_000;
const SERIAL = [{ name: 'serial', kind: 'number' }];
const serials = (from, until) => Array.from({ length: until - from }, (_, at) => from + at);
/** About 4 MiB, with a title, notes of two lines and empty rows. */
const csvOf = (from, until) =>
  `\ufeffPayments\nserial,note\n${serials(from, until)
    .map((row) => `${row},"${'é'.repeat(row % 50)}\nsecond line"\n${row % 1000 ? '' : '\n'}`)
    .join('')}`;

async function parquet() {
  const path = join(scratchFolder(), 'rows.parquet');
  const columns = [{ ...SERIAL[0], values: Float64Array.from(serials(0, ROWS)) }];
  await writeTable(path, [{ rows: ROWS, columns }], SERIAL);
  return path;
}

async function readSerials(source, range) {
  const values = [];
  for await (const chunk of source.chunks(SERIAL, {}, range)) values.push([...chunk.columns[0].values]);
  return values.flat();
}

describe.each([
  ['CSV', async () => fileOf(csvOf(0, ROWS)), true],
  ['several files', async () => [fileOf(gzipSync(csvOf(0, 20_000))), fileOf(csvOf(20_000, ROWS))], true],
  ['Parquet', parquet, true],
  ['gzip', async () => fileOf(gzipSync(csvOf(0, ROWS))), false],
])('%s', (_, make, canSeek) => {
  test("a source that is given another's bookmark reads the same rows from there", async () => {
    const input = await make();
    const bookmark = await withSource(input, {}, {}, async (source) => {
      await readSerials(source);
      return JSON.parse(JSON.stringify(source.bookmarks.nearest(50_000)));
    });
    expect(bookmark.row > 30_000).toBe(canSeek);
    await withSource(input, {}, {}, async (source) => {
      source.bookmarks.add(bookmark);
      expect(await readSerials(source, { from: 50_000, until: 59_000 })).toEqual(serials(50_000, 59_000));
    });
  });

  test('cells are right whether calls go forwards, jump or go back', async () => {
    await withSource(await make(), {}, {}, async (source) => {
      for (const rows of [[3], [4, 19_999], [20_000], [59_999], [5, 40_000, 5], [], [1], [58_000]]) {
        expect((await source.cells(rows)).map(([serial]) => Number(serial))).toEqual(rows);
      }
      await expect(source.cells([ROWS])).rejects.toThrow('has no row 60001');
    });
  });
});

test('a bad cell has the same line number when reading starts at a bookmark', async () => {
  const text = csvOf(0, ROWS).replace('\n55000,', '\nfifty,');
  const line = text.slice(0, text.indexOf('fifty')).split('\n').length;
  await withSource(fileOf(text), {}, {}, async (source) => {
    await readSerials(source, { until: 54_000 });
    await expect(readSerials(source, { from: 54_000 })).rejects.toThrow(`line ${line},`);
  });
});
