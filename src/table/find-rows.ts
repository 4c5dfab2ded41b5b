import { indexesWhere } from '../core/arrays.js';
import { matchKey } from '../core/match-key.js';
import type { Run } from '../core/run.js';
import { type Table, textOf } from '../core/table.js';
import type { RowRange } from './read.js';
import { joinRows } from './sort.js';
import type { Source } from './source.js';

/** Text columns to read, each with the `matchKey`s to look for in it, if any. */
export type RowSearch = ReadonlyMap<string, ReadonlySet<string>>;

export type RowFinder = (search: RowSearch) => AsyncIterable<Table> | Iterable<Table>;

/** Few enough that a chunk's texts stay in the cache, and are freed young. */
const CHUNK_ROWS = 4096;

/** The rows that have any of the keys, in input order. */
export async function* findRows(source: Source, search: RowSearch, run: Run, range?: RowRange): AsyncIterable<Table> {
  const types = Array.from(search.keys(), (name) => ({ name, kind: 'text' as const }));
  for await (const table of source.chunks(types, run, { ...range, chunkRows: CHUNK_ROWS })) {
    const isFound = new Uint8Array(table.rows);
    for (const [name, keys] of search) {
      if (keys.size === 0) continue;
      const { codes, levels } = textOf(table, name);
      const isSought = levels.map((level) => keys.has(matchKey(level)));
      for (let row = 0; row < table.rows; row++) if (codes[row] >= 0 && isSought[codes[row]]) isFound[row] = 1;
    }
    const rows = indexesWhere(table.rows, (row) => isFound[row] === 1);
    if (rows.length > 0) yield joinRows([{ table, rows }]);
  }
}
