import { readFile, writeFile } from 'node:fs/promises';
import { deserialize, serialize } from 'node:v8';
import { gather, range, sumOver } from '../core/arrays.js';
import { breathe, type Run } from '../core/run.js';
import { type Column, type NumberColumn, numbersOf, type Table, type TextColumn } from '../core/table.js';
import { Dictionary } from './dictionary.js';
import { Scratch } from './scratch.js';

/** A table some of whose rows carry a note, which is any plain data. Sorting keeps each with its row. */
export interface AnnotatedTable extends Table {
  readonly notes?: ReadonlyMap<number, unknown>;
}

/** Some rows of a table. */
interface Piece {
  readonly table: AnnotatedTable;
  readonly rows: Int32Array;
}

type Joined = Pick<Piece, 'table'> & Partial<Piece>;

/** A sorted stretch of the input: the page in hand, and the paths of those still on disk. */
interface Stretch {
  page: Piece;
  readonly paths: string[];
}

const STRETCH_CELLS = 2 ** 23;
const PAGES_A_STRETCH = 64;

/** Whether no row has a smaller `key` than one before it. Rows with no key may stand anywhere. */
export async function isSorted(chunks: AsyncIterable<Table>, key: string): Promise<boolean> {
  let last = Number.NEGATIVE_INFINITY;
  for await (const chunk of chunks) {
    const keys = numbersOf(chunk, key);
    for (let row = 0; row < keys.length; row++) {
      if (keys[row] < last) return false;
      if (keys[row] > last) last = keys[row];
    }
  }
  return true;
}

/**
 * The same rows by ascending `key`, in bounded memory: stretches are sorted, spilled to disk and merged. Equal keys
 * keep their order, and missing ones come last.
 */
export async function* sortChunks(
  chunks: AsyncIterable<AnnotatedTable> | Iterable<AnnotatedTable>,
  key: string,
  run: Run = {},
  stretchCells = STRETCH_CELLS,
): AsyncIterable<AnnotatedTable> {
  const scratch = new Scratch();
  try {
    const stretches: Stretch[] = [];
    let held: Piece[] = [];
    let cells = 0;
    for await (const table of chunks) {
      if (table.rows === 0) continue;
      held.push(whole(table));
      cells += table.rows * table.columns.length;
      if (cells < stretchCells) continue;
      stretches.push(await spill(sorted(held, key), scratch, run));
      held = [];
      cells = 0;
    }
    if (held.length > 0 && stretches.length === 0) yield joinRows([sorted(held, key)]);
    else {
      if (held.length > 0) stretches.push(await spill(sorted(held.splice(0), key), scratch, run));
      yield* merge(stretches, key, run);
    }
  } finally {
    scratch.remove();
  }
}

async function spill({ table, rows }: Piece, scratch: Scratch, run: Run): Promise<Stretch> {
  const pageRows = Math.ceil(rows.length / PAGES_A_STRETCH);
  const pageAt = (start: number): Table => joinRows([{ table, rows: rows.subarray(start, start + pageRows) }]);
  const paths: string[] = [];
  for (let start = pageRows; start < rows.length; start += pageRows) {
    const path = scratch.newPath();
    await writeFile(path, serialize(pageAt(start)), { signal: run.signal });
    paths.push(path);
  }
  return { page: whole(pageAt(0)), paths };
}

/** Each round gives out all that comes before the end of the page that ends first, and turns that page. */
async function* merge(stretches: Stretch[], key: string, run: Run): AsyncIterable<Table> {
  const keyAt = ({ table, rows }: Piece, at: number): number => orderOf(numbersOf(table, key)[rows[at]]);
  while (stretches.length > 0) {
    const ends = stretches.map(({ page }) => keyAt(page, page.rows.length - 1));
    const bound = Math.min(...ends);
    const first = ends.indexOf(bound);
    const pieces = stretches.map((stretch, index) => {
      const { table, rows } = stretch.page;
      const keys = numbersOf(table, key);
      const later = rows.findIndex((row) =>
        index <= first ? orderOf(keys[row]) > bound : orderOf(keys[row]) >= bound,
      );
      const count = later < 0 ? rows.length : later;
      stretch.page = { table, rows: rows.subarray(count) };
      return { table, rows: rows.subarray(0, count) };
    });
    yield joinRows([sorted(pieces, key)]);
    const path = stretches[first].paths.shift();
    if (path) stretches[first].page = whole(deserialize(await readFile(path)));
    else stretches.splice(first, 1);
    await breathe(run);
  }
}

function orderOf(key: number): number {
  return Number.isNaN(key) ? Number.MAX_VALUE : key;
}

function whole(table: Table): Piece {
  return { table, rows: range(table.rows) };
}

function sorted(pieces: readonly Piece[], key: string): Piece {
  const table = joinRows(pieces);
  const keys = numbersOf(table, key).map(orderOf);
  return { table, rows: range(table.rows).sort((a, b) => keys[a] - keys[b] || a - b) };
}

/** One table of these rows, or of all where none are named, with only the levels that they use. */
export function joinRows(pieces: readonly Joined[]): AnnotatedTable {
  const count = sumOver(pieces, ({ table, rows }) => rows?.length ?? table.rows);
  const columns = pieces[0].table.columns.map(({ kind, name }, index): Column => {
    let at = 0;
    if (kind !== 'text') {
      const values = new Float64Array(count);
      for (const { table, rows } of pieces) {
        const from = (table.columns[index] as NumberColumn).values;
        values.set(rows ? gather(from, rows) : from, at);
        at += rows?.length ?? table.rows;
      }
      return { kind, name, values };
    }
    const codes = new Int32Array(count);
    const dictionary = new Dictionary();
    for (const { table, rows } of pieces) {
      const from = table.columns[index] as TextColumn;
      const own = rows ? gather(from.codes, rows) : from.codes;
      codes.set(recoded(own, from.levels, dictionary), at);
      at += own.length;
    }
    return { kind, name, codes, levels: dictionary.levels };
  });
  return { rows: count, columns, ...(pieces.some(({ table }) => table.notes) && { notes: joinNotes(pieces) }) };
}

/** Looks each level up once, unless there are more of them than rows. */
function recoded(codes: Int32Array, levels: readonly string[], dictionary: Dictionary): Int32Array {
  const known = new Int32Array(levels.length <= codes.length ? levels.length : 0).fill(-1);
  const result = new Int32Array(codes.length);
  for (let row = 0; row < codes.length; row++) {
    const code = codes[row];
    if (code < 0 || code >= known.length) result[row] = code < 0 ? code : dictionary.addCanonical(levels[code]);
    else {
      if (known[code] < 0) known[code] = dictionary.addCanonical(levels[code]);
      result[row] = known[code];
    }
  }
  return result;
}

function joinNotes(pieces: readonly Joined[]): Map<number, unknown> {
  const notes = new Map<number, unknown>();
  let at = 0;
  for (const { table, rows = range(table.rows) } of pieces) {
    for (let place = 0; place < rows.length; place++, at++) {
      if (table.notes?.has(rows[place])) notes.set(at, table.notes.get(rows[place]));
    }
  }
  return notes;
}
