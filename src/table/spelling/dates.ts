import { DAY, HOUR, MINUTE, SECOND } from '../../core/time.js';

export type DateOrder = 'dmy' | 'mdy' | 'ymd';

const LONGEST_DATE = 80;
const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? /i;
const CLOCK =
  /(?:^|T|,? (?:at )?)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?(?: ?([ap])\.?m\.?)?(?: ?(Z|UTC|GMT|[ECMP][SD]T|CES?T))?(?: ?([+-])(\d\d?):?(\d\d)?)?(?: \(.*\))?(?= \d{4}$|$)/i;
/** The zone names of RFC 2822, and Central Europe's. */
const ZONE_HOURS: Record<string, number> = {
  EDT: -4,
  EST: -5,
  CDT: -5,
  CST: -6,
  MDT: -6,
  MST: -7,
  PDT: -7,
  PST: -8,
  CET: 1,
  CEST: 2,
};
const COMPACT = /^((?:19|20)\d\d)(\d\d)(\d\d)(?:[T ]?(\d\d)(\d\d)(\d\d)Z?)?$/;
const THREE_PARTS =
  /^(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]+(\d\d?|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]+(\d{1,4})$/i;
/** Two-digit years from here up are in the 1900s, as POSIX has it. */
const FIRST_OLD_YEAR = 69;
const SPREADSHEET_DAY_OF_1970 = 25_569;

/** Milliseconds of a date as people write it, with or without a time of day. NaN if it is not one in this `order`. */
export function parseDate(cell: string, order: DateOrder): number {
  if (cell.length > LONGEST_DATE) return Number.NaN;
  const text = cell
    .replace(/\s+/g, ' ')
    .replace(WEEKDAY, '')
    .replace(COMPACT, (_, year, month, day, hour = '0', minute = '00', second = '00') => {
      return `${year}-${month}-${day} ${hour}:${minute}:${second}`;
    });
  const clock = CLOCK.exec(text);
  const date = clock ? text.slice(0, clock.index) + text.slice(clock.index + clock[0].length) : text;
  return midnightOf(date, order) + (clock ? sinceMidnight(clock) : 0);
}

/** Milliseconds since midnight of a time of day on its own, or NaN. */
export function parseClock(cell: string): number {
  const clock = cell.length > LONGEST_DATE ? null : CLOCK.exec(cell);
  return clock?.[0] === cell ? sinceMidnight(clock) : Number.NaN;
}

/** Milliseconds of a date that a spreadsheet wrote as its count of days (45352.5), from 1954 to 2091. Else NaN. */
export function fromSpreadsheetDays(days: number): number {
  if (!(days >= 20_000 && days < 70_000)) return Number.NaN;
  return Math.round(((days - SPREADSHEET_DAY_OF_1970) * DAY) / SECOND) * SECOND;
}

export function isDate(cell: string): boolean {
  return !Number.isNaN(parseDate(cell, 'dmy')) || !Number.isNaN(parseDate(cell, 'mdy'));
}

function midnightOf(date: string, order: DateOrder): number {
  const parts = THREE_PARTS.exec(date);
  if (!parts) return Number.NaN;
  const [yearText, monthText, dayText] = yearMonthDay(parts[1], parts[2], parts[3], order);
  if (yearText.length !== 2 && yearText.length !== 4) return Number.NaN;
  const century = +yearText < FIRST_OLD_YEAR ? 2000 : 1900;
  const year = yearText.length === 2 ? century + +yearText : +yearText;
  const month = isWord(monthText)
    ? MONTHS.findIndex((name) => name.startsWith(monthText.toLowerCase()))
    : +monthText - 1;
  const time = Date.UTC(year, month, +dayText);
  return month >= 0 && month < 12 && +dayText >= 1 && time < Date.UTC(year, month + 1) ? time : Number.NaN;
}

function yearMonthDay(first: string, second: string, third: string, order: DateOrder): string[] {
  if (isWord(first)) return [third, first, second];
  if (first.length === 4 || (order === 'ymd' && third.length < 4)) return [first, second, third];
  return isWord(second) || order === 'dmy' ? [third, second, first] : [third, first, second];
}

function isWord(part: string): boolean {
  return part[0] > '9';
}

function sinceMidnight(clock: RegExpExecArray): number {
  const [hours, minutes, seconds = '0', fraction = '', half] = clock.slice(1);
  const [zoneName = '', sign, zoneHours = '0', zoneMinutes = '0'] = clock.slice(6);
  if (+hours > (half ? 12 : 23) || +minutes > 59 || +seconds > 59) return Number.NaN;
  const hour = half ? (+hours % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : +hours;
  const zone =
    (sign === '-' ? -1 : 1) * (+zoneHours * HOUR + +zoneMinutes * MINUTE) +
    (ZONE_HOURS[zoneName.toUpperCase()] ?? 0) * HOUR;
  return hour * HOUR + +minutes * MINUTE + +seconds * SECOND + +fraction.padEnd(3, '0').slice(0, 3) - zone;
}
