import { InputError } from '../../core/errors.js';
import type { Roles } from '../../core/schema.js';
import { type Column, cellsOf, columnNamed, type Table } from '../../core/table.js';
import { outcomesHeldBy } from '../../features/history/past-outcomes.js';
import type { GivenRoles } from './given.js';
import * as Name from './vocabulary.js';
import { isNamed, named } from './vocabulary.js';

type Declined = NonNullable<Roles['declined']>;

const REFUSED =
  /^(?:(?:issuer|payment|processor|gateway)[ _]?)?(?:fail(?:ed|ure)?|declined?|denied|refused|rejected|blocked|cancell?ed|voided|expired|error)$/i;
const ACCEPTED =
  /^(?:paid|succe(?:eded|ss(?:ful)?)|completed?|authori[sz]ed|approved|accepted|captured|settled|sent ?for ?settle)$/i;
const FEWEST_TELLING = 10;
const NEARLY_ALL = 0.95;
const FEW = 0.1;
const MOST_REASONS = 200;

/** The column that says which payments were declined, and its values that do. */
export function findDeclined(table: Table, free: readonly Column[], given: GivenRoles): Declined | undefined {
  if (given.declined === null) return undefined;
  if (given.declined === undefined) {
    const candidates = named(free, [...Name.STATUS, ...Name.APPROVAL, ...Name.DECLINE]);
    return candidates.map(declinesIn).find((found) => found !== undefined);
  }
  const column = columnNamed(table, given.declined);
  const found = declinesIn(column) ?? declinesIn({ ...column, name: 'declined' });
  if (found) return { ...found, column: column.name };
  throw new InputError(
    `Column "${column.name}" marks no payment as declined.`,
    'It should hold words such as "paid" and "failed", or be true or filled only where a payment was declined.',
  );
}

function declinesIn(column: Column): Declined | undefined {
  const { name } = column;
  const cells = column.kind === 'text' ? column.levels : flagsIn(column.values);
  const like = (pattern: RegExp): string[] => cells.filter((cell) => pattern.test(cell));
  const [yes, no] = [like(/^(?:true|yes|y|1)$/i), like(/^(?:false|no|n|0)$/i)];
  const isYesOrNo = yes.length + no.length === cells.length;
  let values: readonly string[] = [];
  if (like(ACCEPTED).length > 0) values = like(REFUSED);
  else if (isNamed(name, Name.APPROVAL)) values = isYesOrNo && yes.length > 0 ? no : [];
  else if (isNamed(name, Name.DECLINE) && isYesOrNo) values = yes;
  else if (isNamed(name, Name.DECLINE) && column.kind === 'text' && column.codes.includes(-1)) {
    values = cells.filter((cell) => !/^(?:none|0+)$/i.test(cell));
  }
  return values.length > 0 && values.length <= MOST_REASONS ? { column: name, values: [...values] } : undefined;
}

/** Which of 0 and 1 a column holds, if it holds nothing else but blanks. */
function flagsIn(values: Float64Array): string[] {
  const isFlag = values.every((value) => value === 0 || value === 1 || Number.isNaN(value));
  return isFlag ? [0, 1].filter((flag) => values.includes(flag)).map(String) : [];
}

/** 1 for each row that was declined. */
export function declinedRows(table: Table, { column: name, values }: Declined): Uint8Array {
  const column = columnNamed(table, name);
  if (column.kind !== 'text') return Uint8Array.from(column.values, (value) => Number(values.includes(String(value))));
  const marks = column.levels.map((level) => Number(values.includes(level)));
  return Uint8Array.from(column.codes, (code) => marks[code] ?? 0);
}

/**
 * Returns a test of whether a column was filled in by the answer to a payment, which checkout does not yet have. Its
 * values show that, where they part the declined rows from the others. In a processor's export, so may its name.
 */
export function answerTest(table: Table, declined: Declined | undefined): (column: Column) => boolean {
  const marks = declined && declinedRows(table, declined);
  const isExport =
    declined !== undefined ||
    named(table.columns, Name.STATUS).some(
      (column) => column.kind === 'text' && column.levels.some((level) => ACCEPTED.test(level)),
    );
  return (column) => {
    if (column.name === declined?.column || outcomesHeldBy(column).length > 0) return true;
    if (isNamed(column.name, isExport ? Name.PROCESSOR_ANSWER : Name.ANSWER)) return true;
    if (isNamed(column.name, Name.TRACK_RECORD)) return false;
    const cells = cellsOf(column);
    return marks !== undefined && [0, 1].some((group) => marksGroup(cells, marks, group));
  };
}

/** Whether nearly all the rows of a group have one value, or none, and few of the other rows do. */
function marksGroup(cells: ArrayLike<number>, groups: Uint8Array, group: number): boolean {
  // Boyer and Moore's vote finds the value of the majority in one pass.
  let [usual, lead] = [Number.NaN, 0];
  for (let row = 0; row < cells.length; row++) {
    if (groups[row] !== group) continue;
    if (lead === 0) usual = cells[row];
    lead += Object.is(cells[row], usual) ? 1 : -1;
  }
  const [rows, alike] = [new Float64Array(2), new Float64Array(2)];
  for (let row = 0; row < cells.length; row++) {
    rows[groups[row]]++;
    alike[groups[row]] += Number(Object.is(cells[row], usual));
  }
  const other = 1 - group;
  return (
    Math.min(...rows) >= FEWEST_TELLING && alike[group] >= NEARLY_ALL * rows[group] && alike[other] <= FEW * rows[other]
  );
}
