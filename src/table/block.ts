import { Dictionary } from './dictionary.js';

/** Stands for a cell that is not plainly spelled, and has to be read from its text. */
export const SPELLED = Number.POSITIVE_INFINITY;

export type DecimalMark = '.' | ',';

/** Where a block begins in its file, counted in rows and, in text, in bytes and lines. */
export interface Mark {
  readonly row: number;
  readonly byte?: number;
  readonly line?: number;
}

/** Some rows of a file in any format. A block lasts until the next is asked for, and its arrays until the next call. */
export interface Block {
  readonly rows: number;
  /** Present where a later pass can start at this block. */
  readonly mark?: Mark;
  /** NaN for an empty cell, or else `SPELLED`. Without a `mark`, text with decimals is not plain. */
  numbers(column: number, mark?: DecimalMark): Float64Array;
  /** Milliseconds; NaN for an empty cell, or else `SPELLED`. */
  times(column: number): Float64Array;
  codes(column: number, dictionary: Dictionary): Int32Array;
  /** The text of a cell, without its padding. */
  cell(row: number, column: number): string;
  /** Where a row is, for a message: "orders.csv, line 12". */
  place(row: number): string;
}

/** One file, or an array of objects, which can be read any number of times. */
export interface InputPart {
  readonly title: string;
  readonly names: readonly string[];
  /** Exact where there is `pick`, and otherwise a guess by which arrays are sized. */
  readonly expectedRows: number;
  /** Semicolons between cells are a sign of decimal commas. */
  readonly hasSemicolons?: boolean;
  /** The columns of typed times that have no zone, though their cells are written as UTC. */
  readonly unzoned?: readonly number[];
  /** Never yields an empty block. A format may leave any but the `wanted` columns empty, and stop after `mostRows`. */
  blocks(wanted?: readonly number[], from?: Mark, mostRows?: number): AsyncIterable<Block>;
  /** Just these rows, which ascend, where a format can pick them faster than it can be read through. */
  pick?(rows: readonly number[]): AsyncIterable<Block>;
}

export interface ColumnInBlock {
  readonly part: InputPart;
  readonly block: Block;
  readonly column: number;
}

/** Adds to the source's warnings, once however often a file is read. */
export type Warn = (warning: string) => void;

/** The rows of a block that lie from `from` up to `until`, either of which may be outside it. */
export function sliceBlock(block: Block, from: number, until: number): Block {
  const [start, end] = [from, until].map((row) => Math.max(0, Math.min(block.rows, row)));
  if (end - start === block.rows) return block;
  return {
    rows: Math.max(0, end - start),
    numbers: (column, mark) => block.numbers(column, mark).subarray(start, end),
    times: (column) => block.times(column).subarray(start, end),
    codes(column, dictionary) {
      // The other rows' texts must not become levels, whose number tells what a column is.
      const all = new Dictionary();
      const codes = block.codes(column, all).subarray(start, end);
      return codes.map((code) => (code < 0 ? code : dictionary.add(all.levels[code])));
    },
    cell: (row, column) => block.cell(start + row, column),
    place: (row) => block.place(start + row),
  };
}
