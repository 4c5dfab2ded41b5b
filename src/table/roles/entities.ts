import { isIP } from 'node:net';
import { EMAIL } from '../../core/sensitive-columns.js';
import { type Column, countLevels, type TextColumn } from '../../core/table.js';
import type { Warn } from '../block.js';
import type { GivenRoles } from './given.js';
import { filledCount } from './left-out.js';
import * as Name from './vocabulary.js';
import { isNamed, named } from './vocabulary.js';

/** An id may repeat now and then, as exports do. An entity has to, or it has no history. */
const NEARLY_UNIQUE = 0.9;
/** Most buyers come once, and the few devices or cards that return are what tells. */
const NEARLY_UNIQUE_PEOPLE = 0.99;
const MOST_ENTITY_CATEGORIES = 200;
/** Fewer words than this (visa, amex) are kinds of card, not cards. */
const FEWEST_NAMED_ENTITIES = 10;
const LEVELS_EXAMINED = 200;

export function guessId(texts: readonly TextColumn[], rows: number, given: GivenRoles): string | undefined {
  const isId = (column: TextColumn): boolean =>
    countLevels(column) >= NEARLY_UNIQUE * rows &&
    !isNamed(column.name, [...Name.ENTITY, ...Name.ROW_INDEX]) &&
    !given.features?.includes(column.name);
  return named(texts, Name.ID).find(isId)?.name;
}

/**
 * Those who pay come before those who are paid, and those who seldom return come last. Where only a share of the input
 * has been seen, as the first hours of a month, so small a share of the returns has.
 */
export function guessEntities(texts: readonly TextColumn[], shareSeen: number): string[] {
  const returns = (most: number) => (column: TextColumn) => isEntity(column, 1 - (1 - most) * shareSeen);
  const people = [...named(texts, Name.PERSON), ...texts.filter(holdsAddresses)];
  const others = [...named(texts, Name.ENTITY), ...named(texts, Name.PARTY).filter(holdsCodes)];
  const returning = [...people, ...others].filter(returns(NEARLY_UNIQUE));
  const seldom = people.filter(returns(NEARLY_UNIQUE_PEOPLE));
  return [...new Set([...returning, ...seldom])].map(({ name }) => name);
}

/** Network and e-mail addresses are entities under any name, but a version number looks like the first. */
function holdsAddresses({ name, levels }: TextColumn): boolean {
  const some = levels.slice(0, LEVELS_EXAMINED);
  const isAddress = (level: string): boolean => isIP(level) > 0 || (EMAIL.test(level) && !level.includes(' '));
  return (
    some.length >= FEWEST_NAMED_ENTITIES && some.every(isAddress) && !isNamed(name, [...Name.THING, ...Name.OUTCOME])
  );
}

function holdsCodes({ levels }: TextColumn): boolean {
  return levels.length >= FEWEST_NAMED_ENTITIES && levels.slice(0, LEVELS_EXAMINED).every((level) => /\d/.test(level));
}

function isEntity(column: TextColumn, mostDistinctShare: number): boolean {
  const { length } = column.levels;
  const recurs = length > 1 && length <= mostDistinctShare * filledCount(column);
  return recurs && namesIndividuals(column) && !holdsLastDigits(column);
}

/** Thousands of cards share their last four digits. */
function holdsLastDigits({ name, levels }: TextColumn): boolean {
  return isNamed(name, Name.CARD_NUMBER) && levels.every((level) => /^\d{4}$/.test(level));
}

export function isIdentity(column: TextColumn): boolean {
  return isNamed(column.name, Name.ENTITY) && namesIndividuals(column) && !isCategory(column);
}

function namesIndividuals({ name, levels }: TextColumn): boolean {
  return (
    levels.length >= FEWEST_NAMED_ENTITIES || isNamed(name, Name.ID) || levels.some((level) => /[\d@]/.test(level))
  );
}

/** A few dozen merchants can each be learned. People cannot, and have no place in a model file. */
export function isCategory(column: Column): boolean {
  return column.kind === 'text' && column.levels.length <= MOST_ENTITY_CATEGORIES && !isNamed(column.name, Name.PERSON);
}

export function warnIfRounded(column: TextColumn, warn: Warn): void {
  if (column.serials) return;
  const { name, levels } = column;
  const rounded = levels.find((level) => level.includes('E+') && /^\d[.,]\d+E\+\d\d$/.test(level));
  if (!rounded) return;
  warn(
    `A spreadsheet has rounded the ids in "${name}" (${rounded}), so different ones may now be equal. Export them as text.`,
  );
}
