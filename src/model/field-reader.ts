import { InputError } from '../core/errors.js';
import type { ColumnType } from '../core/schema.js';
import { clockIn, isMidnight, isYear, joinCalendar, partsBeside } from '../core/time-parts.js';
import { fieldOf, fieldValue, requiredField, type Transaction } from './fields.js';

/** Gives one column's value in a transaction as a table would hold it, or undefined if it is empty. */
export type FieldReader = (transaction: Transaction) => number | string | undefined;

/** Reads `type`, one of the training file's `columns`. A time that the file had in parts may come in the same parts. */
export function fieldReader(columns: readonly ColumnType[], type: ColumnType): FieldReader {
  if (type.kind !== 'time' || type.unit) return (transaction) => fieldValue(type, requiredField(type, transaction));
  const parts = partsBeside(
    columns.map(({ name }) => name),
    columns.indexOf(type),
  );
  const calendar = parts.calendar.map((column) => columns[column]);
  return (transaction) => {
    const given = requiredField(type, transaction);
    const isInParts = calendar.length > 0 && isYear(textOf(given));
    const time = isInParts ? joined(type, calendar, transaction) : fieldValue(type, given);
    if (parts.clock === undefined || typeof time !== 'number' || !isMidnight(time)) return time;
    const { name } = columns[parts.clock];
    const sinceMidnight = clockIn(textOf(fieldOf(transaction, name))) ?? 0;
    if (!Number.isNaN(sinceMidnight)) return time + sinceMidnight;
    throw new InputError(`The field "${name}" is not a valid time of day.`, 'Write it as in "14:05:00".');
  };
}

function joined(type: ColumnType, calendar: readonly ColumnType[], transaction: Transaction): number {
  const fields = [type, ...calendar];
  const [year, ...rest] = fields.map((field) => textOf(requiredField(field, transaction)));
  const time = joinCalendar(year, rest);
  if (!Number.isNaN(time)) return time;
  throw new InputError(
    `The fields ${fields.map(({ name }) => `"${name}"`).join(', ')} make no valid time.`,
    `Mend them, or give the whole time as ISO 8601 in "${type.name}".`,
  );
}

function textOf(given: unknown): string {
  return typeof given === 'string' || typeof given === 'number' ? String(given).trim() : '';
}
