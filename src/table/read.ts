import { sumOver } from '../core/arrays.js';
import { InputError } from '../core/errors.js';
import { breathe, type Run } from '../core/run.js';
import type { Column, Table } from '../core/table.js';
import { sliceBlock } from './block.js';
import { blocksFrom, type Files } from './bookmarks.js';
import { ColumnReader, type WantedColumn } from './column-reader.js';
import { Dictionary } from './dictionary.js';
import { checkTexts, MOST_CELLS_HELD, sizeRefusal } from './limits.js';
import { columnFinder } from './names.js';
import type { ReadOptions } from './options.js';

/** The opened files of one table. */
export interface Input extends Files {
  readonly options: Partial<ReadOptions>;
  readonly mostRows?: number;
  readonly mayBeEmpty?: boolean;
}

/** Rows counted from 0, up to but not including `until`. */
export interface RowRange {
  readonly from?: number;
  readonly until?: number;
  /** About the most rows in a chunk, where its columns are few. */
  readonly chunkRows?: number;
}

interface Pass extends RowRange {
  readonly chunkRows: number;
  readonly failures?: Map<string, InputError>;
}

const CHUNK_CELLS = 2 ** 20;
const MOST_CHUNK_ROWS = 2 ** 16;

/** How far the rows may outnumber their estimate without a copy. Memory that is never written costs nothing. */
const ESTIMATE_MARGIN = 1.25;

function refusalOf(rows: number, types: readonly WantedColumn[], title: string): InputError | undefined {
  const rowBytes = sumOver(types, ({ kind }) => (kind === 'text' ? Int32Array : Float64Array).BYTES_PER_ELEMENT);
  return sizeRefusal(rows, types.length, rowBytes, title);
}

function checkSize(rows: number, types: readonly WantedColumn[], title: string): void {
  const refusal = refusalOf(rows, types, title);
  if (refusal) throw refusal;
}

/** A table as it grows. */
class Builder {
  rows = 0;
  readonly arrays: (Float64Array | Int32Array)[];
  readonly dictionaries: Dictionary[];

  constructor(
    private readonly types: readonly WantedColumn[],
    private capacity: number,
  ) {
    this.arrays = types.map(({ kind }) => (kind === 'text' ? new Int32Array(capacity) : new Float64Array(capacity)));
    this.dictionaries = types.map(() => new Dictionary());
  }

  makeRoom(rows: number, title: string): void {
    checkSize(this.rows + rows, this.types, title);
    checkTexts(
      sumOver(this.dictionaries, ({ size }) => size),
      title,
    );
    if (this.rows + rows <= this.capacity) return;
    this.capacity = 2 * (this.rows + rows);
    for (const [index, old] of this.arrays.entries()) {
      this.arrays[index] = old instanceof Int32Array ? new Int32Array(this.capacity) : new Float64Array(this.capacity);
      this.arrays[index].set(old.subarray(0, this.rows));
    }
  }

  table(): Table {
    const columns = this.types.map(({ name, kind }, index): Column => {
      const filled = this.arrays[index].subarray(0, this.rows);
      if (kind !== 'text') return { kind, name, values: filled as Float64Array };
      return this.dictionaries[index].column(name, filled as Int32Array);
    });
    return { rows: this.rows, columns };
  }
}

export function readChunks(
  input: Input,
  types: readonly WantedColumn[],
  run: Run,
  range?: RowRange,
): AsyncIterable<Table> {
  return tables(input, types, run, {
    ...range,
    chunkRows: Math.min(range?.chunkRows ?? MOST_CHUNK_ROWS, Math.ceil(CHUNK_CELLS / types.length)),
  });
}

/** Reads every row. Given `failures`, a column with a bad cell is entered there, and the others are still read. */
export async function readWhole(
  input: Input,
  types: readonly WantedColumn[],
  run: Run,
  failures?: Map<string, InputError>,
): Promise<Table> {
  await refuseIfTooLarge(input, types, run);
  for await (const table of tables(input, types, run, { chunkRows: Infinity, failures })) return table;
  throw new Error('Reading gave no table.');
}

/** An input that may be past a limit has its rows counted first, so that it is refused before it fills the memory. */
async function refuseIfTooLarge(input: Input, types: readonly WantedColumn[], run: Run): Promise<void> {
  const { parts, mostRows = Infinity } = input;
  const total = expectedRows(input);
  if (!refusalOf(Math.min(mostRows, ESTIMATE_MARGIN * total), types, '')) return;
  for await (const { part, block, firstRow } of blocksFrom(input, 0, () => [0])) {
    checkSize(Math.min(mostRows, firstRow + block.rows), types, parts[part].title);
    await breathe(run, { stage: 'Counting rows', done: firstRow, total: Math.max(total, firstRow + 1) });
  }
}

export function expectedRows({ parts }: Input): number {
  return sumOver(parts, (part) => part.expectedRows);
}

export function noRows({ parts }: Input): InputError {
  return new InputError(`${parts.map(({ title }) => title).join(', ')} has no rows.`);
}

async function* tables(
  input: Input,
  types: readonly WantedColumn[],
  run: Run,
  { chunkRows, failures, from = 0, until = input.mostRows ?? Infinity }: Pass,
): AsyncIterable<Table> {
  const { parts, options } = input;
  const total = expectedRows(input);
  const guess = ESTIMATE_MARGIN * Math.min(total, chunkRows, until);
  const capacity = Math.ceil(Math.min(guess, MOST_CELLS_HELD / (types.length + 20)));
  const bound = parts.map((part) => {
    const columns = types.map(({ name }) => name).map(columnFinder(part.names, part.title));
    const readers = types.map((type, index) => new ColumnReader(part, columns[index], type, options, run));
    return { columns, readers, wanted: [...columns, ...readers.flatMap(({ beside }) => beside)] };
  });
  let builder = new Builder(types, capacity);
  let done = 0;
  const wantedOf = (part: number) => bound[part].wanted;
  for await (const { part, block: whole, firstRow } of blocksFrom(input, from, wantedOf, until)) {
    const { columns, readers } = bound[part];
    const block = sliceBlock(whole, from - firstRow, until - firstRow);
    done = firstRow + whole.rows;
    await breathe(run, { stage: 'Reading', done, total: Math.max(total, done + 1) });
    if (done <= from) continue;
    builder.makeRoom(block.rows, parts[part].title);
    const { rows, arrays, dictionaries } = builder;
    for (const [index, array] of arrays.entries()) {
      if (array instanceof Int32Array) array.set(block.codes(columns[index], dictionaries[index]), rows);
      else if (!failures?.has(types[index].name)) {
        await readers[index].read(block, array.subarray(rows, rows + block.rows)).catch((error) => {
          if (!failures || !(error instanceof InputError)) throw error;
          failures.set(types[index].name, error);
        });
      }
    }
    builder.rows += block.rows;
    if (done >= until) break;
    if (builder.rows < chunkRows) continue;
    yield builder.table();
    builder = new Builder(types, capacity);
  }
  if (done === 0 && until > 0 && !input.mayBeEmpty) throw noRows(input);
  run.onProgress?.({ stage: 'Reading', done, total: done });
  if (builder.rows > 0) yield builder.table();
}
