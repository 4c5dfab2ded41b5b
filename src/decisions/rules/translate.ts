import { InputError, suggest } from '../../core/errors.js';
import type { ColumnType } from '../../core/schema.js';
import { parseDuration } from '../../core/time.js';
import { CHECKED_FUNCTIONS } from './functions.js';
import { fieldTerm, fixedQuantity, fixedText, type Term } from './terms.js';

/**
 * filtrex wires "and", "or", "not" and "in" to JavaScript's two-valued logic, and binds "not" tighter than a comparison.
 * So each bracket becomes any(all(...)), "and" a comma in it and "or" a new all(): `a or not b and c` is
 * any(all(a), all(negation, b, c)).
 */
const OPEN = '(any(all(';
const CLOSE = ')))';
const SYMBOLS: readonly (readonly [RegExp, string])[] = [
  [/[([]/y, OPEN],
  [/[)\]]/y, CLOSE],
  [/,/y, ')), any(all('],
  [/and\b|&&?/iy, ','],
  [/or\b|\|\|?/iy, '), all('],
  [/(not\s+in|is\s+not)\b|!==?|<>/iy, '!='],
  [/(in|is)\b|={1,3}/iy, '=='],
  [/not\b|!/iy, 'negation,'],
  [/mod\b|%/iy, 'mod'],
  [/\^|\*\*/y, '^'],
  ...['<=', '>=', '<', '>', '+', '-', '*', '/'].map((sign) => [new RegExp(`\\${sign}`, 'y'), sign] as const),
];

const SPACE = /\s*/y;
const WORD = /[\p{L}_$][\p{L}\p{N}_$.]*/uy;
const CALL = /([a-z_]+)\s*\(/iy;
const DURATION = /\d+(\.\d+)?[smhdw]\b/y;
const NUMBER = /(\d+(_\d+)*\.?\d*|\.\d+)(e[+-]?\d+)?(?![\p{L}\d.])/iuy;
const QUOTED = /["“]((?:\\.|[^"”\\])*)["”]|['‘]((?:\\.|[^'’\\])*)['’]|`([^`]*)`/y;

function fixedWord(word: string): Term | undefined {
  if (word === 'null') return fixedQuantity('null', Number.NaN, word);
  return word === 'true' || word === 'false' ? fixedQuantity('number', Number(word === 'true'), word) : undefined;
}

export interface Translation {
  /** filtrex source made of our own symbols alone. Nothing that the user typed is in it, so none can run as code. */
  readonly source: string;
  /** The names and values of the expression, under the symbols that stand for them. */
  readonly terms: Readonly<Record<string, Term>>;
  readonly uses: readonly string[];
  /** Text in single quotes that names no field, and so was taken as a value. */
  readonly unmatched: readonly string[];
}

/** Turns an expression, spelt as in SQL, Python or JavaScript, into filtrex's language. */
export function translate(text: string, fields: readonly ColumnType[]): Translation {
  const names = fields.map(({ name }) => name);
  const bareNames = names.filter((name) => /^[\p{L}_$]/u.test(name)).sort((a, b) => b.length - a.length);
  const terms: Record<string, Term> = {};
  const uses = new Set<string>();
  const unmatched: string[] = [];
  let at = 0;

  function take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = at;
    const found = pattern.exec(text);
    if (found) at = pattern.lastIndex;
    return found;
  }

  function field(name: string): Term {
    if (!names.includes(name)) throw new InputError(`There is no column or feature "${name}".`, suggest(name, names));
    uses.add(name);
    return fieldTerm(fields[names.indexOf(name)]);
  }

  function takeTerm(): Term {
    const bare = bareNames.find(
      (name) => text.startsWith(name, at) && !/[\p{L}\p{N}_$.]/u.test(text.charAt(at + name.length)),
    );
    if (bare) {
      at += bare.length;
      return field(bare);
    }
    const word = take(WORD)?.[0];
    if (word) return fixedWord(word.toLowerCase()) ?? field(word);
    const duration = take(DURATION)?.[0];
    if (duration) return fixedQuantity('duration', parseDuration(duration), duration);
    const number = take(NUMBER)?.[0].replaceAll('_', '');
    if (number) return fixedQuantity('number', Number(number), number);
    const quoted = take(QUOTED);
    if (!quoted) throw new InputError(`It cannot be read from character ${at + 1} on.`, 'Put text in double quotes.');
    const [double, single, backticked] = quoted.slice(1).map((inner) => inner?.replace(/\\(["'\\])/g, '$1'));
    if (double !== undefined) return fixedText(double);
    if (backticked !== undefined || names.includes(single)) return field(backticked ?? single);
    unmatched.push(single);
    return fixedText(single);
  }

  function takeSymbol(): string | undefined {
    // A column such as "in store" begins like an operator.
    if (bareNames.some((name) => /\W/.test(name) && text.startsWith(name, at))) return undefined;
    const symbol = SYMBOLS.find(([pattern]) => take(pattern));
    if (symbol) return symbol[1];
    const called = take(CALL)?.[1];
    if (!called) return undefined;
    const known = Object.keys(CHECKED_FUNCTIONS);
    const name = known.find((candidate) => candidate === called.toLowerCase().replaceAll('_', ''));
    if (!name) throw new InputError(`There is no function "${called}".`, suggest(called, known));
    return name + OPEN;
  }

  const parts: string[] = [];
  for (take(SPACE); at < text.length; take(SPACE)) {
    let symbol = takeSymbol();
    if (!symbol) {
      symbol = `term${parts.length}`;
      terms[symbol] = takeTerm();
    }
    parts.push(symbol);
  }
  return { source: `${OPEN} ${parts.join(' ')} ${CLOSE}`, terms, uses: [...uses], unmatched };
}
