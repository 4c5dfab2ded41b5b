import { extent } from '../../core/arrays.js';
import { lowerBound } from '../../core/lower-bound.js';
import { type Column, cellsOf, type Table, type TextColumn } from '../../core/table.js';

/**
 * Gives a table of each page's rows, which are counted from the start of `chunks`. A chunk is held only while a page
 * needs it, so pages that follow the file's own order take next to no memory.
 */
export async function* tablesOfPages(
  chunks: AsyncIterable<Table>,
  pages: readonly Int32Array[],
): AsyncGenerator<Table> {
  const firstNeeded = pages.map((rows) => extent(rows)[0]);
  for (let page = pages.length - 2; page >= 0; page--) {
    firstNeeded[page] = Math.min(firstNeeded[page], firstNeeded[page + 1]);
  }
  const held: Table[] = [];
  /** The row after each held chunk's last. */
  const ends: number[] = [];
  let [page, read] = [0, 0];
  for await (const chunk of chunks) {
    read += chunk.rows;
    held.push(chunk);
    ends.push(read);
    for (; page < pages.length && extent(pages[page])[1] < read; page++) yield tableOf(pages[page], held, ends);
    const spent = lowerBound(ends, (firstNeeded[page] ?? read) + 1);
    for (const list of [held, ends]) list.splice(0, spent);
  }
}

function tableOf(rows: Int32Array, chunks: readonly Table[], ends: readonly number[]): Table {
  const owners = rows.map((row) => lowerBound(ends, row + 1));
  const places = rows.map((row, at) => row - ends[owners[at]] + chunks[owners[at]].rows);
  const columns = chunks[0].columns.map(({ kind, name }, index): Column => {
    const columnAt = (at: number) => chunks[owners[at]].columns[index];
    const cellAt = (_: number, at: number) => cellsOf(columnAt(at))[places[at]];
    if (kind !== 'text') return { kind, name, values: Float64Array.from(rows, cellAt) };
    // Each chunk has codes of its own, so every cell becomes a level.
    const levels: string[] = [];
    const recoded = (code: number, at: number) =>
      code < 0 ? code : levels.push((columnAt(at) as TextColumn).levels[code]) - 1;
    return { kind, name, codes: rows.map(cellAt).map(recoded), levels };
  });
  return { rows: rows.length, columns };
}
