import { maskCardNumbers } from '../core/card-numbers.js';
import { InputError, suggest } from '../core/errors.js';
import type { Warn } from './block.js';

const LONGEST_QUOTED = 60;
const CLOCK_WORDS = ['time', 'uhrzeit', 'zeit', 'heure', 'hora'];
const OWN_DATE =
  /^(?:(?:transaction|trans|txn?|payment|order|purchase|booking) date|buchungs(?:tag|datum)|date (?:d |de l |de )?(?:operation|transaction))$/;

/** A cell as a message may show it. */
export function quoted(cell: string): string {
  const masked = maskCardNumbers(cell);
  return JSON.stringify(masked.length > LONGEST_QUOTED ? `${masked.slice(0, LONGEST_QUOTED)}...` : masked);
}

/** The words of a name in lower case and without accents: "isFraud" and "IS_FRAUD" both give "is fraud". */
export function wordsOf(name: string): string {
  return name
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu, ' ')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();
}

function forgiving(name: string): string {
  return name
    .normalize()
    .toLowerCase()
    .replace(/[\s_]+/g, '');
}

/** Finds columns by name, forgiving case, spaces and underscores where that leaves no doubt. */
export function columnFinder(names: readonly string[], title: string): (name: string) => number {
  const exact = new Map(names.map((name, index) => [name, index]));
  const loose = new Map<string, number | undefined>();
  for (const [index, key] of names.map(forgiving).entries()) loose.set(key, loose.has(key) ? undefined : index);
  return (name) => {
    const index = exact.get(name) ?? loose.get(forgiving(name));
    if (index === undefined) throw new InputError(`${title} has no column "${name}".`, suggest(name, names));
    return index;
  };
}

/** Names with no padding, none blank and none repeated. */
export function tidyNames(given: readonly string[], title: string, warn: Warn): string[] {
  const taken = new Set<string>();
  return given.map((text, index) => {
    const wanted = text.replace(/\s+/g, ' ').trim() || `unnamed_${index + 1}`;
    let name = wanted;
    while (taken.has(name)) name += `_${index + 1}`;
    if (name !== wanted) warn(`${title} has several columns named "${wanted}". Column ${index + 1} is now "${name}".`);
    taken.add(name);
    return name;
  });
}

/** The column named like a date column, with "time" for "date", or plainly "time" beside the row's own date. */
export function clockBeside(names: readonly string[], column: number): number | undefined {
  const own = wordsOf(names[column]);
  const words = names.map(wordsOf);
  const twins = CLOCK_WORDS.map((clock) => own.replace(/\b(?:date|datum|fecha)\b/, clock));
  const wanted = [...twins, ...(OWN_DATE.test(own) ? CLOCK_WORDS : [])].find(
    (name) => name !== own && words.includes(name),
  );
  const found = wanted === undefined ? -1 : words.indexOf(wanted);
  return found < 0 ? undefined : found;
}
