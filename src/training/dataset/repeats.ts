import { countEach, evenlySpaced, gather, indexesWhere, sumOver } from '../../core/arrays.js';
import { cellsOf, columnNamed, type Table } from '../../core/table.js';

const MOST_ROWS_COUNTED = 10_000;
const MOST_ROWS_ASKED = 1000;
/** Columns that go together repeat more often than independent ones would. */
const CHANCE_MARGIN = 3;
/** With so many bits for each hash in a filter, few others pass it. */
const FILTER_BITS = 16;

function hashesOf(table: Table, columns: readonly string[], rows: Int32Array): Int32Array {
  const hashes = new Int32Array(rows.length);
  const value = new Float64Array(1);
  const bits = new Int32Array(value.buffer);
  for (const values of columns.map((name) => cellsOf(columnNamed(table, name)))) {
    for (let at = 0; at < rows.length; at++) {
      value[0] = values[rows[at]] || 0;
      const hash = Math.imul(Math.imul(hashes[at] ^ bits[0], 0x85ebca6b) ^ bits[1] ^ (bits[1] >>> 16), 0x9e3779b1);
      hashes[at] = hash ^ (hash >>> 15);
    }
  }
  return hashes;
}

/** For each of `rows`, the place in `rows` of the first one that equals it in all these columns. */
export function firstEqualRows(table: Table, columns: readonly string[], rows: Int32Array): Int32Array {
  const cells = columns.map((name) => cellsOf(columnNamed(table, name)));
  const hashes = hashesOf(table, columns, rows);
  const areEqual = (a: number, b: number): boolean =>
    hashes[a] === hashes[b] && cells.every((values) => Object.is(values[rows[a]] + 0, values[rows[b]] + 0));
  const mask = 2 ** Math.ceil(Math.log2(2 * rows.length + 1)) - 1;
  const slots = new Int32Array(mask + 1).fill(-1);
  const firsts = new Int32Array(rows.length);
  for (let at = 0; at < rows.length; at++) {
    let slot = hashes[at] & mask;
    while (slots[slot] >= 0 && !areEqual(slots[slot], at)) slot = (slot + 1) & mask;
    if (slots[slot] < 0) slots[slot] = at;
    firsts[at] = slots[slot];
  }
  return firsts;
}

/** Those of the `later` rows that equal one of the `earlier` rows in all the given columns. */
export function repeatedRows(
  table: Table,
  columns: readonly string[],
  earlier: Int32Array,
  later: Int32Array,
): Int32Array {
  // Most rows repeat none, and a filter that stays in the cache shows that sooner than a table of them all.
  const suspects = passingFilter(earlier, hashesOf(table, columns, earlier), hashesOf(table, columns, later));
  const rows = new Int32Array(suspects.length + later.length);
  rows.set(suspects);
  rows.set(later, suspects.length);
  const firsts = firstEqualRows(table, columns, rows);
  const repeats = indexesWhere(later.length, (at) => firsts[suspects.length + at] < suspects.length);
  return gather(later, repeats);
}

/** At least those of `rows` whose `hashes` are among the `sought`. */
function passingFilter(rows: Int32Array, hashes: Int32Array, sought: Int32Array): number[] {
  const words = new Int32Array(2 ** Math.ceil(Math.log2(1 + (FILTER_BITS * sought.length) / 32)));
  const mask = words.length - 1;
  for (let at = 0; at < sought.length; at++) words[(sought[at] >>> 5) & mask] |= 1 << sought[at];
  const passing: number[] = [];
  for (let at = 0; at < rows.length; at++) {
    if (words[(hashes[at] >>> 5) & mask] & (1 << hashes[at])) passing.push(rows[at]);
  }
  return passing;
}

/**
 * The most of the `later` rows that could equal an earlier one by chance, taking the columns as independent within
 * each group of `earlier` rows. With a few columns of a few values, that is nearly all of them.
 */
export function chanceRepeats(
  table: Table,
  columns: readonly string[],
  earlier: readonly Int32Array[],
  later: Int32Array,
): number {
  const asked = evenlySpaced(later, MOST_ROWS_ASKED);
  const matches = new Float64Array(asked.length);
  for (const group of earlier) {
    const counted = evenlySpaced(group, MOST_ROWS_COUNTED);
    const expected = new Float64Array(asked.length).fill(group.length);
    for (const name of columns) {
      const cells = cellsOf(columnNamed(table, name));
      const counts = countEach(gather(cells, counted));
      for (const [at, row] of asked.entries()) expected[at] *= (counts.get(cells[row]) ?? 0) / counted.length || 0;
    }
    for (const [at, count] of expected.entries()) matches[at] += count;
  }
  return ((CHANCE_MARGIN * sumOver(matches, (count) => 1 - Math.exp(-count))) / asked.length) * later.length || 0;
}
