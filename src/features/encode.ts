import type { Matrix } from '../core/matrix.js';
import { numbersOf, type Table, textOf } from '../core/table.js';
import {
  type CategoryEncoding,
  type Encoder,
  encodedWidth,
  encodeNumber,
  layoutOf,
  type NumberEncoding,
  slotFinder,
  writeSlot,
} from './encoder.js';

/** A table with, row for row, its history features. */
export interface Observed {
  readonly table: Table;
  readonly history?: Matrix;
}

/** A row's value, as a column holds it: times in milliseconds, and undefined or NaN where there is none. */
export type ReadValue = (column: string) => number | string | undefined;

/** Where a number encoding's values lie: row r is at `values[r * stride + offset]`. */
export function numberSource(
  { table, history }: Observed,
  encoding: Pick<NumberEncoding, 'column' | 'history'>,
): { values: Float64Array | Float32Array; stride: number; offset: number } {
  if (encoding.history === undefined) return { values: numbersOf(table, encoding.column), stride: 1, offset: 0 };
  if (!history) throw new Error(`The history feature "${encoding.column}" was not computed.`);
  return { values: history.values, stride: history.cols, offset: encoding.history };
}

type FillColumn = (rows: ArrayLike<number>, from: number, to: number, out: Float32Array) => void;

/** Rows filled a column at a time: few enough that they stay in the cache between columns. */
const TILE = 128;

/** Returns a function that encodes the given rows. It looks levels up once, however often it is called. */
export function tableEncoder(encoder: Encoder, observed: Observed): (rows: ArrayLike<number>) => Matrix {
  const cols = encodedWidth(encoder);
  const fills = layoutOf(encoder).map(({ encoding, from }) =>
    encoding.kind === 'number'
      ? numberFill(encoding, observed, from, cols)
      : categoryFill(encoding, observed, from, cols),
  );
  return (rows) => {
    const values = new Float32Array(rows.length * cols);
    for (let from = 0; from < rows.length; from += TILE) {
      for (const fill of fills) fill(rows, from, Math.min(rows.length, from + TILE), values);
    }
    return { values, rows: rows.length, cols };
  };
}

function numberFill(given: NumberEncoding, observed: Observed, col: number, cols: number): FillColumn {
  const encoding = uniform(given);
  const { values, stride, offset } = numberSource(observed, encoding);
  return (rows, from, to, out) => {
    for (let at = from; at < to; at++)
      out[at * cols + col] = encodeNumber(encoding, values[rows[at] * stride + offset]);
  };
}

function categoryFill(encoding: CategoryEncoding, { table }: Observed, col: number, cols: number): FillColumn {
  const { codes, levels } = textOf(table, encoding.column);
  const slots = Int32Array.from([undefined, ...levels], slotFinder(encoding));
  return (rows, from, to, out) => {
    for (let at = from; at < to; at++) writeSlot(encoding, slots[codes[rows[at]] + 1], out, at * cols + col);
  };
}

/** Gives every encoding one object shape, whichever of its optional fields it has, so that V8 inlines their use. */
function uniform({ kind, column, history, derive, typical, fill, centre, spread }: NumberEncoding): NumberEncoding {
  return { kind, column, history, derive, typical, fill: fill ?? Number.NaN, centre, spread };
}

/** Returns a function that encodes one live transaction into `out`. */
export function rowEncoder(encoder: Encoder): (read: ReadValue, history: ArrayLike<number>, out: Float32Array) => void {
  const layout = layoutOf(encoder);
  const numbers = layout.flatMap(({ encoding, from }) =>
    encoding.kind === 'number' ? { encoding: uniform(encoding), from } : [],
  );
  const categories = layout.flatMap(({ encoding, from, to }) =>
    encoding.kind === 'number' ? [] : { encoding, from, to, slotOf: slotFinder(encoding) },
  );
  return (read, history, out) => {
    for (const { encoding, from } of numbers) {
      const value = encoding.history === undefined ? read(encoding.column) : Math.fround(history[encoding.history]);
      out[from] = encodeNumber(encoding, (value as number | undefined) ?? Number.NaN);
    }
    for (const { encoding, from, to, slotOf } of categories) {
      out.fill(0, from, to);
      writeSlot(encoding, slotOf(read(encoding.column) as string | undefined), out, from);
    }
  };
}

/** For each category column, how many of its values the encoder has no level for. */
export function countUnseen(encoder: Encoder, table: Table): Record<string, number> {
  const counts = encoder.flatMap((encoding) => {
    if (encoding.kind === 'number') return [];
    const { codes, levels } = textOf(table, encoding.column);
    const slots = levels.map(slotFinder(encoding));
    let unseen = 0;
    for (let row = 0; row < codes.length; row++)
      if (codes[row] >= 0 && slots[codes[row]] === encoding.levels.length) unseen++;
    return unseen > 0 ? [[encoding.column, unseen] as const] : [];
  });
  return Object.fromEntries(counts);
}
