import type { Matrix } from '../core/matrix.js';
import { breathe, type Run } from '../core/run.js';
import { columnNamed, numbersOf, type Table, textOf } from '../core/table.js';
import { asNumber, asNumbers, asText } from './either-kind.js';
import {
  type CategoryEncoding,
  type Encoder,
  type Encoding,
  encodedWidth,
  encodeNumber,
  encodeStatistic,
  isStatistic,
  layoutOf,
  type NumberEncoding,
  type StatisticEncoding,
  slotFinder,
  slotsByCode,
  writeSlot,
} from './encoder.js';
import { applyScaling } from './scalers.js';

/** Row-major history features. Those that rules and reasons read are float64, and a method gets them rounded. */
export interface HistoryMatrix extends Omit<Matrix, 'values'> {
  readonly values: Float32Array | Float64Array;
  /** Each feature's column, where it was measured among others that have since been dropped. */
  readonly places?: readonly number[];
}

export const columnOf = ({ places }: HistoryMatrix, feature: number): number => places?.[feature] ?? feature;

/** A table with, row for row, its history features. */
export interface Observed {
  readonly table: Table;
  readonly history?: HistoryMatrix;
}

/** A row's value, as a column holds it: times in milliseconds, and undefined or NaN where there is none. */
export type ReadValue = (column: string) => number | string | undefined;

/** Where a number encoding's values lie: row r is at `values[r * stride + offset]`. */
export function numberSource(
  { table, history }: Observed,
  encoding: Pick<NumberEncoding, 'column' | 'history'>,
): { values: Float64Array | Float32Array; stride: number; offset: number } {
  if (encoding.history === undefined)
    return { values: asNumbers(columnNamed(table, encoding.column)), stride: 1, offset: 0 };
  if (!history) throw new Error(`The history feature "${encoding.column}" was not computed.`);
  return { values: history.values, stride: history.cols, offset: columnOf(history, encoding.history) };
}

type Fill = (rows: Int32Array, from: number, to: number, out: Float32Array) => void;

/** Rows are filled a column at a time, in tiles that stay in the cache between columns. */
const TILE_VALUES = 2 ** 15;
const SLICE = 4096;

/** Trees take history features as they are, so those are copied, a row at a time. */
function isCopied(encoding: Encoding): encoding is NumberEncoding & { history: number } {
  if (encoding.kind !== 'number' || encoding.history === undefined || encoding.cuts) return false;
  return encoding.derive === 'value' && encoding.fill === undefined && encoding.centre === 0 && encoding.spread === 1;
}

/** Returns a function that encodes the given rows, into `out` if given. Levels are looked up once for all its calls. */
export function tableEncoder(encoder: Encoder, observed: Observed): (rows: Int32Array, out?: Float32Array) => Matrix {
  const cols = encodedWidth(encoder);
  const layout = layoutOf(encoder);
  const fills = layout.flatMap(({ encoding, from }) => {
    if (isStatistic(encoding)) return statisticFill(encoding, observed, from, cols);
    if (encoding.kind !== 'number') return categoryFill(encoding, observed, from, cols);
    return isCopied(encoding) ? [] : numberFill(encoding, observed, from, cols);
  });
  const copies = layout.flatMap(({ encoding, from }) =>
    isCopied(encoding) ? [numberSource(observed, encoding).offset, from] : [],
  );
  if (copies.length > 0) fills.unshift(copyFill(observed.history as HistoryMatrix, Int32Array.from(copies), cols));
  const tile = Math.ceil(TILE_VALUES / Math.max(cols, observed.history?.cols ?? 1));
  return (rows, values = new Float32Array(rows.length * cols)) => {
    for (let from = 0; from < rows.length; from += tile) {
      for (const fill of fills) fill(rows, from, Math.min(rows.length, from + tile), values);
    }
    return { values, rows: rows.length, cols };
  };
}

/** The given rows as one matrix, made in slices so that the event loop gets its turns. */
export async function encodeRows(encoder: Encoder, observed: Observed, rows: Int32Array, run: Run): Promise<Matrix> {
  const [encode, cols] = [tableEncoder(encoder, observed), encodedWidth(encoder)];
  const values = new Float32Array(rows.length * cols);
  for (let from = 0; from < rows.length; from += SLICE) {
    encode(rows.subarray(from, from + SLICE), values.subarray(from * cols));
    await breathe(run);
  }
  return { values, rows: rows.length, cols };
}

/** `copies` holds pairs of a column of the history and the column that it goes to. */
function copyFill({ values, cols: stride }: HistoryMatrix, copies: Int32Array, cols: number): Fill {
  return (rows, from, to, out) =>
    copyColumns(values, stride, copies, rows.subarray(from, to), out.subarray(from * cols), cols);
}

/**
 * Apart from its closure, whose variables V8 would fetch again for every value. Four rows go together, so that their waits
 * for memory overlap, and the last is repeated to make up the number. Sums that may wrap round need no check for overflow.
 */
function copyColumns(
  values: ArrayLike<number>,
  stride: number,
  copies: Int32Array,
  rows: Int32Array,
  out: Float32Array,
  step: number,
): void {
  const last = rows.length - 1;
  for (let a = 0; a <= last; a += 4) {
    const [b, c, d] = [Math.min(a + 1, last), Math.min(a + 2, last), Math.min(a + 3, last)];
    const [fromA, fromB, fromC, fromD] = [rows[a] * stride, rows[b] * stride, rows[c] * stride, rows[d] * stride];
    for (let pair = 0; pair < copies.length; pair += 2) {
      const source = copies[pair];
      const target = copies[pair + 1];
      out[(a * step + target) | 0] = values[(fromA + source) | 0];
      out[(b * step + target) | 0] = values[(fromB + source) | 0];
      out[(c * step + target) | 0] = values[(fromC + source) | 0];
      out[(d * step + target) | 0] = values[(fromD + source) | 0];
    }
  }
}

function numberFill(given: NumberEncoding, observed: Observed, col: number, cols: number): Fill {
  const encoding = uniform(given);
  const { values, stride, offset } = numberSource(observed, encoding);
  const isHistory = encoding.history !== undefined;
  if (!isHistory && encoding.derive === 'value' && !encoding.cuts) {
    return (rows, from, to, out) =>
      scaleColumn(encoding, values, rows.subarray(from, to), out, from * cols + col, cols);
  }
  return (rows, from, to, out) => {
    for (let at = from; at < to; at++) {
      const value = values[rows[at] * stride + offset];
      out[at * cols + col] = encodeNumber(encoding, isHistory ? Math.fround(value) : value);
    }
  };
}

/** The usual case has a loop of its own, which V8 compiles for one type of array and with no call. */
function scaleColumn(
  encoding: NumberEncoding,
  values: ArrayLike<number>,
  rows: Int32Array,
  out: Float32Array,
  start: number,
  step: number,
): void {
  const [scaling, fill] = [{ centre: +encoding.centre, spread: +encoding.spread }, +(encoding.fill ?? Number.NaN)];
  for (let at = 0, target = start; at < rows.length; at++, target += step) {
    const value = values[rows[at]];
    out[target] = applyScaling(scaling, Number.isNaN(value) ? fill : value);
  }
}

function categoryFill(encoding: CategoryEncoding, { table }: Observed, col: number, cols: number): Fill {
  const { codes, levels } = asText(columnNamed(table, encoding.column));
  const slots = slotsByCode(encoding, levels);
  return (rows, from, to, out) => {
    for (let at = from; at < to; at++) writeSlot(encoding, slots[codes[rows[at]] + 1], out, at * cols + col);
  };
}

function statisticFill(encoding: StatisticEncoding, { table }: Observed, col: number, cols: number): Fill {
  const { codes, levels } = textOf(table, encoding.column);
  const slots = slotsByCode(encoding, levels);
  const amounts = encoding.amount === undefined ? undefined : numbersOf(table, encoding.amount);
  return (rows, from, to, out) => {
    for (let at = from; at < to; at++) {
      out[at * cols + col] = encodeStatistic(encoding, slots[codes[rows[at]] + 1], amounts ? amounts[rows[at]] : 0);
    }
  };
}

/** Gives every encoding one object shape, whichever of its optional fields it has, so that V8 inlines their use. */
function uniform({
  kind,
  column,
  history,
  derive,
  typical,
  fill,
  centre,
  spread,
  cuts,
}: NumberEncoding): NumberEncoding {
  return { kind, column, history, derive, typical, fill: fill ?? Number.NaN, centre, spread, cuts };
}

/** Returns a function that encodes one live transaction into `out`. */
export function rowEncoder(encoder: Encoder): (read: ReadValue, history: ArrayLike<number>, out: Float32Array) => void {
  const layout = layoutOf(encoder);
  const copies = layout.flatMap(({ encoding, from }) => (isCopied(encoding) ? { source: encoding.history, from } : []));
  const numbers = layout.flatMap(({ encoding, from }) =>
    encoding.kind === 'number' && !isCopied(encoding) ? { encoding: uniform(encoding), from } : [],
  );
  const categories = layout.flatMap(({ encoding, from }) =>
    encoding.kind === 'number' ? [] : { encoding, from, slotOf: slotFinder(encoding) },
  );
  return (read, history, out) => {
    for (const { source, from } of copies) out[from] = history[source];
    for (const { encoding, from } of numbers) {
      const value = encoding.history === undefined ? read(encoding.column) : Math.fround(history[encoding.history]);
      out[from] = encodeNumber(encoding, asNumber(value));
    }
    for (const { encoding, from, slotOf } of categories) {
      const slot = slotOf(read(encoding.column)?.toString());
      if (!isStatistic(encoding)) writeSlot(encoding, slot, out, from);
      else out[from] = encodeStatistic(encoding, slot, Number(encoding.amount && read(encoding.amount)));
    }
  };
}

/** For each category column, how many of its values the encoder has no level for. */
export function countUnseen(encoder: Encoder, table: Table): Record<string, number> {
  const counts = encoder.flatMap((encoding) => {
    if (encoding.kind === 'number' || isStatistic(encoding)) return [];
    const { codes, levels } = asText(columnNamed(table, encoding.column));
    const slots = levels.map(slotFinder(encoding));
    let unseen = 0;
    for (let row = 0; row < codes.length; row++) {
      if (codes[row] >= 0 && slots[codes[row]] === encoding.levels.length) unseen++;
    }
    return unseen > 0 ? [[encoding.column, unseen] as const] : [];
  });
  return Object.fromEntries(counts);
}
