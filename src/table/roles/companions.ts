import { extent } from '../../core/arrays.js';
import { wordsOf } from '../../core/column-words.js';
import { directionIn, holdsBothDirections } from '../../core/direction.js';
import type { ColumnType } from '../../core/schema.js';
import { type Column, mayHoldWords, type NumberColumn, type Table } from '../../core/table.js';
import { TimeTrend } from '../../core/time-order.js';
import { type ClockNumber, clockIn, isMidnight, partsBeside } from '../../core/time-parts.js';
import { asArgument } from '../../core/wording.js';
import { fromZone } from '../../core/zones.js';
import type { Warn } from '../block.js';
import type { GivenRoles } from './given.js';
import type { RolePlan } from './plan.js';
import * as Name from './vocabulary.js';
import { isNamed } from './vocabulary.js';

type Companions = Pick<ColumnType, 'direction' | 'clock' | 'zone'>;

const FEWEST_TELLING = 20;
const MOST_VALUES_TRIED = 5000;
/** Words that banks use for a direction and for nothing else, unlike "debit", which is also a kind of card. */
const BOOKKEEPING = /^(?:dr|dbit|soll|af)\.?$/i;
const CARD_BRAND = /^(?:visa|master ?card)$/i;
/** The largest value that each way of writing a clock must pass, lest an hour or a count be taken for one. */
const LEAST_TELLING: Record<ClockNumber, number> = { fraction: 0, hhmm: 59, hhmmss: 2359, seconds: 2359 };

/** The amount and the dates that other columns qualify, as types with which to read them again. */
export function typesWithCompanions(table: Table, plan: RolePlan, given: GivenRoles, warn: Warn): ColumnType[] {
  const free = table.columns.filter(({ name }) => !given.taken.has(name) && name !== plan.label);
  return table.columns.flatMap((column) => {
    const { name, kind } = column;
    const known = given.types.get(name);
    if (known) return known.kind === kind && (known.clock || known.zone || known.direction) ? [known] : [];
    let found: Companions = {};
    if (column.kind === 'time' && !given.ignore.includes(name)) found = companionsOfDates(table, column, free, warn);
    else if (column.kind === 'number' && name === plan.amount) found = directionOf(column, free, warn);
    return Object.keys(found).length > 0 ? [{ name, kind, ...found }] : [];
  });
}

/** The columns that such a type makes part of its time. */
export function timePartsOf({ name, clock, zone }: ColumnType, table: Table): string[] {
  return [clock && clockBeside(table, name)?.name, zone].filter((part) => part !== undefined);
}

function clockBeside({ columns }: Table, dates: string): Column | undefined {
  const names = columns.map(({ name }) => name);
  return columns[partsBeside(names, names.indexOf(dates)).clock ?? -1];
}

function directionOf(amount: NumberColumn, free: readonly Column[], warn: Warn): Companions {
  const texts = free.filter(mayHoldWords);
  const hasCards = texts.some(({ levels }) => levels.slice(0, FEWEST_TELLING).some((level) => CARD_BRAND.test(level)));
  const found = texts.find(({ name, levels }) => {
    if (levels.length > FEWEST_TELLING || !holdsBothDirections(levels) || isNamed(name, Name.INSTRUMENT)) return false;
    const others = levels.filter((level) => !directionIn(level)).length;
    if (isNamed(name, Name.DIRECTION)) return others <= 1;
    if (others > 0) return false;
    if (levels.some((level) => BOOKKEEPING.test(level))) return true;
    return !hasCards && (isNamed(name, Name.KIND) || levels.some((level) => /^d[eé]bit/i.test(level)));
  });
  if (!found) return {};
  const isCredit = found.levels.map((level) => directionIn(level) === -1);
  if (amount.values.some((value, row) => value < 0 && !isCredit[found.codes[row]])) return {};
  const credits = found.levels.filter((_, code) => isCredit[code]).join('" or "');
  warn(
    `Where "${found.name}" is "${credits}", "${amount.name}" counts as negative: money coming in. If that is wrong, give --categories ${asArgument(found.name)}.`,
  );
  return { direction: found.name };
}

function companionsOfDates(table: Table, dates: NumberColumn, free: readonly Column[], warn: Warn): Companions {
  const beside = clockBeside(table, dates.name);
  const lacksClock = dates.values.every((time) => Number.isNaN(time) || isMidnight(time));
  const clock = lacksClock && beside && free.includes(beside) ? clockNumberOf(beside, warn) : undefined;
  const zone = lacksClock && !clock ? undefined : zoneOf(dates, free, warn);
  return { ...(clock && { clock }), ...(zone && { zone }) };
}

/** 143207, 1432, a spreadsheet's 0.6056 or 52327 seconds: the first that makes a time of day of every value. */
function clockNumberOf(column: Column, warn: Warn): ClockNumber | undefined {
  const distinct =
    column.kind === 'text' ? column.levels : [...new Set(column.values.subarray(0, 20 * MOST_VALUES_TRIED))];
  const cells = distinct.map(String).filter((cell) => cell !== 'NaN');
  const [, most] = extent(cells.map(Number));
  const found = (Object.keys(LEAST_TELLING) as ClockNumber[]).find(
    (written) => most > LEAST_TELLING[written] && cells.every((cell) => Number(clockIn(cell, written)) >= 0),
  );
  if (!found && most > 0)
    warn(`The numbers in "${column.name}" are not all times of day, so its dates stay at midnight.`);
  return found;
}

/** "Booking Date TimeZone" belongs to "Booking Date", and a plain "TimeZone" to every date that has none of its own. */
function zoneOf(dates: NumberColumn, free: readonly Column[], warn: Warn): string | undefined {
  const own = wordsOf(dates.name);
  const ownerOf = (other: Column): string | undefined => {
    const [, owner, vague] = Name.ZONE.exec(wordsOf(other.name)) ?? [];
    const isSure = !vague || (other.kind === 'text' && other.levels.every(isPlainlyZone));
    return isSure ? owner?.trim() : undefined;
  };
  const column =
    free.find((other) => ownerOf(other) && `${own} `.startsWith(`${ownerOf(other)} `)) ??
    free.find((other) => ownerOf(other) === '');
  if (column?.kind !== 'text' || /\b(?:utc|gmt)\b/.test(own)) return undefined;
  const offsets = column.levels.map((zone) => fromZone(0, zone));
  if (offsets.every(Number.isNaN)) {
    if (offsets.length > 0)
      warn(`"${column.levels[0]}" in "${column.name}" does not name one time zone, so times count as UTC.`);
    return undefined;
  }
  // Rows that are in order as they stand, and would not be, are on one clock already: the zone is the buyer's.
  const stepsOutOfOrder = (times: Float64Array): number => new TimeTrend().add(times).stepsOutOfOrder;
  const shifted = dates.values.map((time, row) => time + (offsets[column.codes[row]] || 0));
  if (dates.values.length >= FEWEST_TELLING && stepsOutOfOrder(dates.values) === 0 && stepsOutOfOrder(shifted) > 2) {
    return undefined;
  }
  if (ownerOf(column) || column.levels.every((zone) => /^(?:UTC|GMT|Z)$/i.test(zone))) return column.name;
  warn(
    `Times with no zone of their own are read in that of "${column.name}". If they are UTC, give --categories ${asArgument(column.name)}.`,
  );
  return column.name;
}

/** As 3 and "West" are not. */
function isPlainlyZone(cell: string): boolean {
  return /^[A-Z]+$|[/:]/.test(cell) && !Number.isNaN(fromZone(0, cell));
}
