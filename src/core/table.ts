import { gather } from './arrays.js';
import { InputError, suggest } from './errors.js';

/** NaN marks a missing value. A time is in milliseconds; a label is 1 (fraud), 0 (genuine) or NaN (unknown). */
export interface NumberColumn {
  readonly kind: 'number' | 'time' | 'label';
  readonly name: string;
  readonly values: Float64Array;
}

/** Each code indexes `levels`, and -1 marks a missing value. Codes mean nothing outside their own table or chunk. */
export interface TextColumn {
  readonly kind: 'text';
  readonly name: string;
  readonly codes: Int32Array;
  readonly levels: readonly string[];
  /** Set where the levels are rising whole numbers, as many ids are. They are then made into text only if they are read. */
  readonly serials?: Float64Array;
}

export type Column = NumberColumn | TextColumn;

/** A whole file, a chunk of one, or a single live transaction. */
export interface Table {
  readonly rows: number;
  readonly columns: readonly Column[];
}

export function columnNamed(table: Table, name: string): Column {
  const found = table.columns.find((column) => column.name === name);
  if (found) return found;
  const names = table.columns.map((column) => column.name);
  throw new InputError(`There is no column "${name}".`, suggest(name, names));
}

export function numbersOf(table: Table, name: string): Float64Array {
  const column = columnNamed(table, name);
  if (column.kind === 'text') throw new InputError(`Column "${name}" holds text, where numbers are needed.`);
  return column.values;
}

/** The same for a role that no column may have. */
export function numbersIfNamed(table: Table, name: string | undefined): Float64Array | undefined {
  return name === undefined ? undefined : numbersOf(table, name);
}

export function textOf(table: Table, name: string): TextColumn {
  const column = columnNamed(table, name);
  if (column.kind !== 'text') throw new InputError(`Column "${name}" holds numbers, where text is needed.`);
  return column;
}

/** A number for each row that is equal where the cells are: a text's code, or else the value. */
export function cellsOf(column: Column): Int32Array | Float64Array {
  return column.kind === 'text' ? column.codes : column.values;
}

export const mayHoldWords = (column: Column): column is TextColumn => column.kind === 'text' && !column.serials;

export const countLevels = (column: TextColumn): number => (column.serials ?? column.levels).length;

/** How many of `rows` have each level. */
export function levelCounts({ codes, levels }: TextColumn, rows: Int32Array): Int32Array {
  const counts = new Int32Array(levels.length);
  for (let at = 0; at < rows.length; at++) if (codes[rows[at]] >= 0) counts[codes[rows[at]]]++;
  return counts;
}

/** The levels that some of `rows` have. */
export function levelsIn(column: TextColumn, rows: Int32Array): string[] {
  const counts = levelCounts(column, rows);
  return column.levels.filter((_, code) => counts[code] > 0);
}

export function takeTableRows(table: Table, rows: ArrayLike<number>): Table {
  const columns = table.columns.map((column) =>
    column.kind === 'text'
      ? { ...column, codes: gather(column.codes, rows) }
      : { ...column, values: gather(column.values, rows) },
  );
  return { rows: rows.length, columns };
}
