import { extent, gather, indexesWhere, range, sum } from '../core/arrays.js';
import type { Run } from '../core/run.js';
import type { Schema } from '../core/schema.js';
import { type Column, columnNamed, countLevels, numbersOf, type Table, textOf } from '../core/table.js';
import { countOf } from '../core/wording.js';
import { hashKey } from '../features/history/layout.js';
import { firstEqualRows } from '../training/dataset/repeats.js';
import type { InputPart, Warn } from './block.js';
import { Bookmarks } from './bookmarks.js';
import { keepingRows } from './drop-rows.js';
import { type Input, readChunks } from './read.js';
import { filledCount } from './roles/left-out.js';
import * as Name from './roles/vocabulary.js';
import { named } from './roles/vocabulary.js';

/** Without ids, fewer equal rows than this in two files may be chance. */
const FEWEST_SHARED_ROWS = 5;
/** A column whose values occur more often than this, on average, names something other than payments. */
const MOST_COPIES = 4;

/** The columns in which two rows are equal if they are one payment. Its label and status may have changed since. */
interface PaymentKey {
  readonly id?: string;
  readonly columns: readonly string[];
}

/** All the files' rows, end to end. */
interface Prints {
  /** A hash of the key, or NaN for a row that lacks its id. */
  readonly hashes: Float64Array;
  readonly times: Float64Array;
  /** How much a row's label tells: 2 for a fraud, 1 for genuine and 0 for unknown. */
  readonly ranks: Uint8Array;
  /** Where each file begins, and the last one ends. */
  readonly starts: readonly number[];
}

/** Rows already read, which can show that there is nothing to look for. */
export interface RowsSeen {
  readonly table: Table;
  readonly isWhole: boolean;
}

/** The files with each payment once, if exports that overlap repeat some. */
export async function withoutOverlap(
  input: Input,
  schema: Schema,
  seen: RowsSeen | undefined,
  warn: Warn,
  run: Run,
): Promise<InputPart[] | undefined> {
  const hasSeveral = input.parts.length > 1;
  const key = keyOf(schema, seen?.table, hasSeveral);
  if (!key) return undefined;
  const mayRepeat = (hasSeveral && !seen?.isWhole) || (seen && holdsRepeats(seen.table, key));
  if (!mayRepeat) return undefined;
  const prints = await readPrints(input, schema, key, run);
  const isDropped = key.id === undefined ? rowsSharedByFiles(prints) : repeatedIds(prints);
  const dropped = sum(isDropped);
  if (dropped === 0) return undefined;
  const same = key.id === undefined ? 'that two files share' : `that repeat a payment's "${key.id}"`;
  warn(
    `${countOf(dropped, 'row')} ${same} were skipped, as where exports overlap, and row numbers do not count them. To count them all, give --repeated-rows keep.`,
  );
  return input.parts.map((part, index) => {
    const own = isDropped.subarray(prints.starts[index], prints.starts[index + 1]);
    const startTest = () => {
      let row = 0;
      return () => own[row++] !== 1;
    };
    return own.includes(1) ? keepingRows(part, [], startTest, () => {}) : part;
  });
}

function keyOf({ roles }: Schema, table: Table | undefined, hasSeveral: boolean): PaymentKey | undefined {
  const { time, amount, entities, features, leftOut } = roles;
  // An id that a wide overlap repeats has lost its role.
  const wasId = (column: Column): boolean =>
    column.kind === 'text' &&
    column.levels.length >= column.codes.length / MOST_COPIES &&
    leftOut.some((idle) => idle.column === column.name);
  const id = roles.id ?? named(table?.columns ?? [], Name.PAYMENT_ID).find(wasId)?.name;
  if (id === undefined && (!hasSeveral || time === undefined)) return undefined;
  // Ids may start again in each export, so an id alone is never enough.
  const isSure = id !== undefined && time !== undefined && amount !== undefined;
  const compared = [id ?? [], time ?? [], amount ?? [], entities, isSure ? [] : features];
  return { id, columns: [...new Set(compared.flat())] };
}

function holdsRepeats(table: Table, { id, columns }: PaymentKey): boolean {
  if (id !== undefined && countLevels(textOf(table, id)) === filledCount(textOf(table, id))) return false;
  return firstEqualRows(table, columns, range(table.rows)).some((first, row) => first < row);
}

async function readPrints(input: Input, { columns, roles }: Schema, key: PaymentKey, run: Run): Promise<Prints> {
  const types = columns.filter(({ name }) => key.columns.includes(name) || name === roles.label);
  const chunks: Omit<Prints, 'starts'>[] = [];
  const starts = [0];
  for (const part of input.parts) {
    let rows = starts[starts.length - 1];
    // An empty file is no mistake among others.
    const alone = { ...input, parts: [part], bookmarks: new Bookmarks(), mayBeEmpty: true };
    for await (const chunk of readChunks(alone, types, run)) {
      const [times, labels] = [roles.time, roles.label].map((name) =>
        name === undefined ? new Float64Array(chunk.rows) : numbersOf(chunk, name),
      );
      chunks.push({ hashes: hashesOf(chunk, key), times, ranks: Uint8Array.from(labels, (label) => label + 1) });
      rows += chunk.rows;
    }
    starts.push(rows);
  }
  const rows = starts[starts.length - 1];
  const prints = { hashes: new Float64Array(rows), times: new Float64Array(rows), ranks: new Uint8Array(rows), starts };
  let done = 0;
  for (const chunk of chunks) {
    for (const name of ['hashes', 'times', 'ranks'] as const) prints[name].set(chunk[name], done);
    done += chunk.hashes.length;
  }
  return prints;
}

function hashesOf(table: Table, { id, columns }: PaymentKey): Float64Array {
  const hashes = new Float64Array(table.rows);
  const lanes = new Int32Array(2 * table.rows);
  const cell = new Float64Array(1);
  const bits = new Int32Array(cell.buffer);
  for (const name of columns) {
    const column = columnNamed(table, name);
    const ofLevels = column.kind === 'text' ? column.levels.map((level) => hashKey(level)) : [];
    for (let row = 0; row < table.rows; row++) {
      cell[0] = (column.kind === 'text' ? ofLevels[column.codes[row]] : column.values[row]) || 0;
      const low = Math.imul(lanes[2 * row] ^ bits[0], 0x85ebca6b);
      const high = Math.imul(lanes[2 * row + 1] ^ bits[1] ^ (low >>> 15), 0x9e3779b1);
      lanes[2 * row] = low ^ (high >>> 13);
      lanes[2 * row + 1] = high;
    }
  }
  const ids = id === undefined ? undefined : textOf(table, id).codes;
  return hashes.map((_, row) =>
    ids && ids[row] < 0 ? Number.NaN : lanes[2 * row] * 2 ** 21 + (lanes[2 * row + 1] >>> 11),
  );
}

/** For each row, the first that is the same payment. */
function firstsOf({ hashes, times }: Prints): Int32Array {
  const columns = Object.entries({ hashes, times }).map(([name, values]) => ({
    kind: 'number' as const,
    name,
    values,
  }));
  const known = indexesWhere(hashes.length, (row) => !Number.isNaN(hashes[row]));
  const firsts = range(hashes.length);
  const among = firstEqualRows({ rows: hashes.length, columns }, ['hashes', 'times'], known);
  for (let at = 0; at < known.length; at++) firsts[known[at]] = known[among[at]];
  return firsts;
}

/** Marks every copy but the one whose label tells most, which is the last among equals. */
function repeatedIds(prints: Prints, firsts = firstsOf(prints)): Uint8Array {
  const kept = range(firsts.length);
  const isDropped = new Uint8Array(firsts.length);
  for (let row = 0; row < firsts.length; row++) {
    const rival = kept[firsts[row]];
    if (rival === row) continue;
    const isBetter = prints.ranks[row] >= prints.ranks[rival];
    isDropped[isBetter ? rival : row] = 1;
    if (isBetter) kept[firsts[row]] = row;
  }
  return isDropped;
}

/**
 * Equal rows within one file may be two real payments, so a row is paired with just one row of an earlier file. That
 * holds only where the files overlap: most of the later one's rows in that stretch of time must find a pair.
 */
function rowsSharedByFiles(prints: Prints): Uint8Array {
  const { times, starts } = prints;
  const firsts = firstsOf(prints);
  const pairedWith = range(firsts.length);
  const repeated = new Set(firsts.filter((first, row) => first < row));
  const earlier = new Map([...repeated].map((first): [number, number[]] => [first, []]));
  for (let part = 0; part + 1 < starts.length; part++) {
    const rows = range(starts[part + 1] - starts[part]).map((row) => row + starts[part]);
    const used = new Map<number, number>();
    const pairs = rows.map((row) => {
      const taken = used.get(firsts[row]) ?? 0;
      if (repeated.has(firsts[row])) used.set(firsts[row], taken + 1);
      return earlier.get(firsts[row])?.[taken] ?? row;
    });
    const shared = rows.filter((row, at) => pairs[at] < row);
    const [from, until] = extent(gather(times, shared));
    const within = rows.filter((row) => times[row] >= from && times[row] <= until).length;
    if (shared.length >= FEWEST_SHARED_ROWS && shared.length > within / 2) pairedWith.set(pairs, starts[part]);
    for (const row of rows) if (pairedWith[row] === row) earlier.get(firsts[row])?.push(row);
  }
  return repeatedIds(prints, pairedWith);
}
