import { evenlySpaced, indexesWhere } from '../core/arrays.js';
import { type Block, SPELLED } from './block.js';
import { Dictionary } from './dictionary.js';
import { isDate } from './spelling/dates.js';
import { isIdentifier, isNumber } from './spelling/numbers.js';
import { isMissing, isNoDate } from './spelling/words.js';

export type Kind = 'number' | 'time' | 'text';

/** What the first rows show of a column. */
export interface Glimpse {
  readonly name: string;
  readonly kind: Kind;
  /** Some of its distinct cells, none of them missing. */
  readonly cells: readonly string[];
  /** Set once all the rows are known to hold no value, or the same one. */
  readonly sameness?: 'empty' | 'constant';
}

const CELLS_EXAMINED = 200;
const NUMBERS_EXAMINED = 20;
const FEW_VALUES = 30;
/** A column with this share of numbers or dates is one, and its other cells are mistakes. */
const MOSTLY = 0.8;

export function glimpse(block: Block, column: number, name: string): Glimpse {
  const numbers = block.numbers(column, '.');
  if (!numbers.includes(SPELLED)) {
    const seen = new Set<number>();
    for (let row = 0; row < block.rows && seen.size < NUMBERS_EXAMINED; row++) {
      if (!Number.isNaN(numbers[row])) seen.add(numbers[row]);
    }
    return { name, kind: seen.size > 0 ? 'number' : 'text', cells: Array.from(seen, String) };
  }
  const dictionary = new Dictionary();
  const times = block.times(column);
  // Plain times are all alike, so only as many are made into text as are examined.
  if (times.includes(SPELLED)) block.codes(column, dictionary);
  else {
    const dated = indexesWhere(block.rows, (row) => !Number.isNaN(times[row]));
    for (const row of evenlySpaced(dated, CELLS_EXAMINED)) dictionary.add(block.cell(row, column));
  }
  return { name, kind: kindOf(dictionary.levels, block.rows), cells: examined(dictionary.levels) };
}

/** The kind of a column of `rows` cells, from its distinct texts. */
export function kindOf(levels: readonly string[], rows: number): Kind {
  const cells = examined(levels);
  if (cells.length === 0) return 'text';
  const numbers = cells.filter(isNumber);
  if (numbers.length === cells.length) return levels.some(isIdentifier) ? 'text' : 'number';
  const dated = cells.filter((cell) => !isNoDate(cell));
  if (dated.length > 0 && dated.filter(isDate).length >= MOSTLY * dated.length) return 'time';
  if (numbers.some(isIdentifier)) return 'text';
  const areCodes = rows >= 2 * levels.length || numbers.every((cell) => /^\d\d?$/.test(cell));
  if (levels.length <= FEW_VALUES && areCodes) return 'text';
  return numbers.length >= Math.min(MOSTLY * cells.length, Math.max(2, cells.length - 1)) ? 'number' : 'text';
}

function examined(levels: readonly string[]): string[] {
  const count = Math.min(levels.length, CELLS_EXAMINED);
  const spread = Array.from({ length: count }, (_, at) => levels[Math.floor((at * levels.length) / count)]);
  return spread.filter((cell) => !isMissing(cell));
}
