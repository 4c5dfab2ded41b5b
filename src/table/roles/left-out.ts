import { groupBy, keepWhere, meanOf, range } from '../../core/arrays.js';
import { holdsCardNumber } from '../../core/card-numbers.js';
import { parseClock } from '../../core/clock.js';
import { cardTestOf, namesSecret } from '../../core/sensitive-columns.js';
import { type Column, cellsOf, type NumberColumn, type TextColumn } from '../../core/table.js';
import { DAY, epochUnit } from '../../core/time.js';
import { namesPeople } from './personal.js';
import * as Name from './vocabulary.js';
import { isNamed } from './vocabulary.js';

export const ROW_INDEX_REASON = 'it is a row index';
export const IGNORED_REASON = 'it is ignored';
export const PERSONAL_REASON = "it holds people's names or addresses";

/** Below this many values, being distinct or in order says nothing. */
const FEWEST_TELLING = 20;
const ROWS_COMPARED = 2000;
const LEVELS_EXAMINED = 200;
const WORDS_OF_PROSE = 5;
const SMALLEST_OF_12_DIGITS = 1e11;
const IBAN = /^[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7} ?[A-Z\d]{0,3}$/;
const MASKED_CARD = /^(?:\d{4,8})?[\d -]{0,4}[*xX•]{2}[*xX• -]{2,16}\d{4}$/;
const VERDICT = /^(?:fraud(?:ulent)?|charge ?back|charged[ _]back|disputed|refunded)$/i;
const AFTERWARDS = 'it looks like another label, or something known only afterwards';
/** More rows than this with a date over a day ahead are not slips. */
const MOST_STRAY_SHARE = 0.05;

/** Why no model should learn from a column, if there is a reason. `timeOrder` comes from `rowsInTimeOrder`. */
export function reasonToLeaveOut(column: Column, timeOrder: readonly (readonly number[])[]): string | undefined {
  const filled = filledCount(column);
  if (filled === 0) return 'it is empty';
  if (isNamed(column.name, Name.OUTCOME) && !isNamed(column.name, Name.TRACK_RECORD)) return AFTERWARDS;
  if (namesSecret(column.name)) return 'it holds secrets';
  if (column.kind === 'text') return textReason(column, filled);
  return column.kind === 'number' ? numberReason(column, timeOrder) : undefined;
}

/** Whether a date such as updated_at or shipped_at was filled in after its row's time, when no live row would have it. */
export function isFilledInLater(name: string, dates: Float64Array, times: Float64Array): boolean {
  if (isNamed(name, Name.PLANNED_DATE)) return false;
  let [known, later, muchLater] = [0, 0, 0];
  for (let row = 0; row < dates.length; row++) {
    const gap = dates[row] - times[row];
    known += Number(!Number.isNaN(gap));
    later += Number(gap > 0);
    muchLater += Number(gap > DAY);
  }
  return later > known / 2 || muchLater > MOST_STRAY_SHARE * known || (later > 0 && isNamed(name, Name.LAST_CHANGE));
}

export function filledCount(column: Column): number {
  const cells = cellsOf(column);
  const least = column.kind === 'text' ? 0 : Number.NEGATIVE_INFINITY;
  let count = 0;
  for (let row = 0; row < cells.length; row++) if (cells[row] >= least) count++;
  return count;
}

export function holdsCardNumbers(column: Column): boolean {
  const test = cardTestOf(column.name) === 'any' ? 'any' : 'likely';
  return column.kind === 'text' && column.levels.some((level) => holdsCardNumber(level, test));
}

function textReason(column: TextColumn, filled: number): string | undefined {
  const { name, levels } = column;
  const some = levels.slice(0, LEVELS_EXAMINED);
  if (isNamed(name, Name.ROW_INDEX)) return ROW_INDEX_REASON;
  if (some.every((level) => !Number.isNaN(parseClock(level)))) return 'it is a time of day';
  if (some.some((level) => VERDICT.test(level)) && !isNamed(name, Name.TRACK_RECORD)) return AFTERWARDS;
  if (
    some.every(
      (level) => level.startsWith('[') && level.endsWith(']') && /["{]|^\[(?:-?[\d.]+(?:,-?[\d.]+)*)?\]$/.test(level),
    )
  ) {
    return 'it holds lists';
  }
  const holdsAccounts = holdsCardNumbers(column) || some.every((level) => IBAN.test(level) || MASKED_CARD.test(level));
  if (!holdsAccounts && namesPeople(column)) return PERSONAL_REASON;
  const words = meanOf(some.map((level) => level.split(' ').length));
  if (isNamed(name, Name.FREE_TEXT) || (words >= WORDS_OF_PROSE && levels.length > FEWEST_TELLING)) {
    return 'it is free text';
  }
  if (levels.length === filled && isNamed(name, Name.ID)) return 'it is an identifier';
  if (levels.length > FEWEST_TELLING && levels.length * 2 > filled) return 'most of its values occur only once';
  return holdsAccounts ? 'it holds card or account numbers' : undefined;
}

function numberReason(column: NumberColumn, timeOrder: readonly (readonly number[])[]): string | undefined {
  const { name, values } = column;
  const all = (passes: (value: number) => boolean): boolean =>
    values.every((value) => Number.isNaN(value) || passes(value));
  if (isNamed(name, Name.ROW_INDEX) && all(Number.isInteger)) return ROW_INDEX_REASON;
  if (values.length >= FEWEST_TELLING && values.every((value, row) => value === values[0] + row)) {
    return ROW_INDEX_REASON;
  }
  if (isNamed(name, Name.CALENDAR) && all((value) => value >= 1900)) return 'it is absolute time';
  if (isNamed(name, Name.MOMENTS) && all((value) => epochUnit(value) !== undefined)) return 'it is absolute time';
  if (timeOrder.length === 0 && isNamed(name, Name.TIME)) return 'it is absolute time';
  if (followsTime(values, timeOrder)) return 'it is a copy of the time';
  if (all((value) => Number.isInteger(value) && value >= SMALLEST_OF_12_DIGITS)) {
    return 'it holds card or account numbers';
  }
  return namesPeople(column) ? PERSONAL_REASON : undefined;
}

/** Rows from all through the table, grouped by their time, the earliest first. */
export function rowsInTimeOrder(times: Float64Array): number[][] {
  const count = Math.min(times.length, ROWS_COMPARED);
  const spaced = range(count).map((at) => Math.floor((at * times.length) / count));
  const dated = keepWhere(spaced, (row) => !Number.isNaN(times[row]));
  const groups = groupBy(dated, (row) => times[row]);
  return [...groups].sort(([a], [b]) => a - b).map(([, rows]) => rows);
}

/** Whether the values only rise, or only fall, as time goes on, over at least two steps. */
function followsTime(values: Float64Array, timeOrder: readonly (readonly number[])[]): boolean {
  return [1, -1].some((direction) => {
    let highest = Number.NEGATIVE_INFINITY;
    let rises = 0;
    let compared = 0;
    for (const rows of timeOrder) {
      const known = rows.map((row) => direction * values[row]).filter((value) => !Number.isNaN(value));
      if (Math.min(...known) < highest) return false;
      if (Math.max(...known) > highest) rises++;
      highest = Math.max(highest, ...known);
      compared += known.length;
    }
    return rises > 2 && compared >= FEWEST_TELLING;
  });
}
