import { InputError } from '../../core/errors.js';
import type { ColumnType } from '../../core/schema.js';
import { TIME_UNITS, type TimeUnit, toMilliseconds } from '../../core/time.js';
import type { ReadValue } from '../../features/encode.js';

/** Truth is a number, so that "and" is the least of its sides, "or" the greatest and "not" the complement. */
export const TRUE = 1;
export const UNKNOWN = 0.5;
export const FALSE = 0;

interface Written {
  /** How a message refers to the term. */
  readonly shown: string;
  /** The spelling of a fixed value, which may yet be read as what it is compared with. */
  readonly literal?: string;
}

/** NaN marks a missing value. Times and durations are milliseconds, whichever `unit` their column counts in. */
export interface Quantity extends Written {
  readonly type: 'number' | 'time' | 'duration' | 'condition' | 'null';
  readonly unit?: TimeUnit;
  readonly value: (read: ReadValue) => number;
}

export interface Text extends Written {
  readonly type: 'text';
  readonly value: (read: ReadValue) => string | undefined;
}

/** A part of an expression, with its type checked and a function that works it out for a row. */
export type Term = Quantity | Text;

/** Brackets around several terms make a list. */
export type Operand = Term | readonly Operand[];

export function fieldTerm({ name, kind, unit }: ColumnType): Term {
  const shown = `"${name}"`;
  if (kind === 'text') return { type: 'text', shown, value: (read) => (read(name) as string) || undefined };
  const type = kind === 'time' ? 'time' : 'number';
  return { type, unit, shown, value: (read) => (read(name) as number | undefined) ?? Number.NaN };
}

export function fixedQuantity(type: Quantity['type'], value: number, literal: string): Quantity {
  return { type, shown: literal, literal, value: () => value };
}

export function fixedText(literal: string): Text {
  return { type: 'text', shown: `"${literal}"`, literal, value: () => literal };
}

export function condition(value: Quantity['value']): Quantity {
  return { type: 'condition', shown: 'the comparison', value };
}

export function single(operand: Operand): Term {
  if ('type' in operand) return operand;
  throw new InputError('A list can only follow "in".', 'Write numbers without commas, as in 1000 or 12.5.');
}

const TYPE_NAMES: Record<Term['type'], string> = {
  number: 'a number',
  text: 'text',
  time: 'a time',
  duration: 'a length of time',
  condition: 'a condition',
  null: 'no value',
};

const TYPE_HINTS: Partial<Record<Term['type'], string>> = {
  time: 'Write a time in quotes, as in "2024-03-01" or "2024-03-01T10:00:00Z".',
  duration: 'Write a length of time with its unit, as in 90s, 15m, 12h or 7d.',
  condition: 'Compare it with something, as in amount > 1000.',
};

function mismatch(term: Term, wanted: Term['type']): InputError {
  const problem = `${TYPE_NAMES[wanted]} is needed where ${term.shown} is ${TYPE_NAMES[term.type]}.`;
  return new InputError(problem[0].toUpperCase() + problem.slice(1), TYPE_HINTS[wanted]);
}

/** Identifiers are text, yet people write `terminal == 42`, so a fixed number stands for its own spelling. */
export function asText(operand: Operand): Text {
  const term = single(operand);
  if (term.type === 'text') return term;
  if (term.literal === undefined) throw mismatch(term, 'text');
  return fixedText(term.literal);
}

/** The term as a quantity of `type`. A fixed time may be given as a count of `unit`, as its column gives it. */
export function asQuantity(operand: Operand, type: Quantity['type'], unit?: TimeUnit): Quantity {
  const term = single(operand);
  if (term.type === type) return term;
  if (type === 'number' && term.type !== 'text' && term.unit) {
    const size = TIME_UNITS[term.unit];
    return { type, shown: term.shown, value: (read) => term.value(read) / size };
  }
  if ((type === 'time' || (type === 'duration' && term.type === 'number')) && term.literal !== undefined) {
    const time = toMilliseconds(term.literal, unit);
    if (!Number.isNaN(time)) return fixedQuantity(type, time, term.literal);
  }
  throw mismatch(term, type);
}
