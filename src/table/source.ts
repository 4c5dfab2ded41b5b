import { createContext } from '../core/context.js';
import { InputError } from '../core/errors.js';
import type { Run } from '../core/run.js';
import type { ColumnType, Schema } from '../core/schema.js';
import type { Table } from '../core/table.js';
import type { InputPart } from './block.js';
import { Bookmarks } from './bookmarks.js';
import { CellReader } from './cells.js';
import { openArray } from './formats/objects.js';
import { type Opening, openFile } from './formats/open.js';
import { withoutLineItems } from './line-items.js';
import { type Additions, load } from './load.js';
import { BadCell, columnFinder, spellingsOf } from './names.js';
import type { ReadOptions, RoleOptions } from './options.js';
import { type RowsSeen, withoutOverlap } from './overlap.js';
import { expectedRows, type RowRange, readChunks, readWhole } from './read.js';
import { Scratch } from './scratch.js';

/** A file, several files with the same columns, or an array of objects. "-" is standard input. */
export type TableInput = string | readonly string[] | readonly object[];

export interface Source {
  readonly files: readonly string[];
  readonly names: readonly string[];
  /** An estimate, for showing progress. */
  readonly expectedRows: number;
  /** Grows while the input is read. */
  readonly warnings: readonly string[];
  /** These grow likewise. Another source on the same files can be given some, to spare it reading up to them. */
  readonly bookmarks: Bookmarks;
  /** Guesses types and roles, and reads every column: all rows, or the first `mostRows`. */
  load(
    roles: Partial<RoleOptions>,
    run?: Run,
    mostRows?: number,
    additions?: Additions,
  ): Promise<{ table: Table; schema: Schema }>;
  /** From now on, skips the rows that repeat a payment. Says whether there are any. Only the first call looks. */
  skipRepeats(schema: Schema, seen: RowsSeen | undefined, run?: Run): Promise<boolean>;
  /** Streams columns of known types in bounded memory. They bind by name, forgiving case and padding. */
  chunks(columns: readonly ColumnType[], run?: Run, range?: RowRange): AsyncIterable<Table>;
  read(columns: readonly ColumnType[], run?: Run, mostRows?: number): Promise<Table>;
  /**
   * The original cells of these rows, counted from 0, in the order asked. A call for later rows reads on. Transactions
   * give the `added` columns after their own, which must be the same in every call.
   */
  cells(rows: ArrayLike<number>, run?: Run, added?: readonly ColumnType[]): Promise<string[][]>;
  close(): Promise<void>;
}

export async function openSource(
  given: TableInput,
  options: Partial<ReadOptions> = {},
  run: Run = {},
): Promise<Source> {
  const items: readonly unknown[] = typeof given === 'string' ? [given] : given;
  if (!Array.isArray(items) || items.length === 0) {
    throw new InputError('The input is empty.', 'Give a file, a list of files or an array of objects.');
  }
  const files: string[] = items.every((item) => typeof item === 'string') ? items : [];
  const { warnings, warn } = createContext(run);
  const scratch = new Scratch();
  try {
    const parts =
      files.length > 0 ? await openFiles(files, { options, warn, run, scratch }) : [await openArray(items, warn, run)];
    const input = { parts, options, bookmarks: new Bookmarks() };
    const cellReader = new CellReader(input);
    const { names } = parts[0];
    let isChecked = options.repeatedRows === 'keep';
    const skipRepeats: Source['skipRepeats'] = async (schema, seen, ownRun = run) => {
      const once = isChecked ? undefined : await withoutOverlap(input, schema, seen, warn, ownRun);
      isChecked = true;
      if (!once) return false;
      input.parts = once;
      input.bookmarks.clear();
      return true;
    };
    return {
      files,
      names,
      expectedRows: expectedRows(input),
      warnings,
      bookmarks: input.bookmarks,
      load: (roles, ownRun = run, mostRows = Infinity, additions = undefined) =>
        load({ ...input, mostRows }, roles, warn, ownRun, additions),
      skipRepeats,
      chunks: (columns, ownRun = run, range = {}) => readChunks(input, columns, ownRun, range),
      read: (columns, ownRun = run, mostRows = Infinity) => readWhole({ ...input, mostRows }, columns, ownRun),
      cells: (rows, ownRun = run) => cellReader.read(rows, ownRun),
      close: () => cellReader.close().finally(() => scratch.remove()),
    };
  } catch (error) {
    scratch.remove();
    throw error;
  }
}

async function openFiles(files: readonly string[], opening: Opening): Promise<InputPart[]> {
  const repeated = files.find((file, index) => files.indexOf(file) < index);
  if (repeated) throw new InputError(`${repeated} is given twice, which would double its rows.`);
  const parts: InputPart[] = [];
  for (const file of files) {
    const part = await openFile(file, opening);
    parts.push(opening.options.lineItems === 'keep' ? part : await withoutLineItems(part, opening.warn));
  }
  const [first, ...others] = parts;
  for (const other of others) {
    // Each must have the other's columns, or some would be dropped.
    first.names.forEach(columnFinder(other.names, other.title));
    other.names.forEach(columnFinder(first.names, first.title));
  }
  return parts;
}

/** Opens an input for the length of `work`. */
export async function withSource<Result>(
  input: TableInput,
  options: Partial<ReadOptions>,
  run: Run,
  work: (source: Source) => Promise<Result>,
): Promise<Result> {
  return closingAfter(await openSource(input, options, run), work);
}

export async function closingAfter<Result>(source: Source, work: (source: Source) => Promise<Result>): Promise<Result> {
  try {
    return await work(source);
  } finally {
    await source.close();
  }
}

/** The same for a file such as rates or verdicts, none of whose columns a flag can leave out. */
export async function withSideSource<Result>(...args: Parameters<typeof withSource<Result>>): Promise<Result> {
  try {
    return await withSource(...args);
  } catch (error) {
    throw error instanceof BadCell ? new InputError(error.problem, 'Mend the cell.') : error;
  }
}

/** Whether a name would bind to one of the input's columns. */
export function hasColumn({ names }: Pick<Source, 'names'>, name: string | undefined): boolean {
  return name !== undefined && spellingsOf(name, names).length > 0;
}
