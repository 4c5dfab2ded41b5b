import { compileExpression } from 'filtrex';
import { maskCardNumbers } from '../../core/card-numbers.js';
import { InputError, suggest } from '../../core/errors.js';
import type { ColumnType } from '../../core/schema.js';
import type { ReadValue } from '../../features/encode.js';
import { equal, joined, not, ordered } from './comparisons.js';
import { ARITHMETIC, CHECKED_FUNCTIONS } from './functions.js';
import { asQuantity, FALSE, type Operand, type Quantity, TRUE } from './terms.js';
import { type Translation, translate } from './translate.js';

export interface Condition {
  /** The fields that `test` reads. */
  readonly uses: readonly string[];
  /** Whether the condition is known to hold. A comparison with a missing value is neither true nor false. */
  test(read: ReadValue): boolean;
}

const LONGEST_EXPRESSION = 100_000;
const LONGEST_QUOTATION = 80;
const NEGATION = Symbol('not');

/** Checks an expression's names and types against `fields`. `owner` says whose it is, for the message. */
export function compileCondition(text: string, fields: readonly ColumnType[], owner = 'The expression'): Condition {
  let unmatched: readonly string[] = [];
  try {
    if (text.length > LONGEST_EXPRESSION) throw new InputError(`It is over ${LONGEST_EXPRESSION} characters long.`);
    const translation = translate(text, fields);
    unmatched = translation.unmatched;
    const { value } = asQuantity(build(translation), 'condition');
    if (translation.uses.length === 0) throw new InputError('It names no column, so it is the same for every row.');
    return { uses: translation.uses, test: (read) => value(read) === TRUE };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const names = fields.map(({ name }) => name);
    const slip = unmatched.map((typed) => suggest(typed, names)).find((hint) => hint.endsWith('?'));
    const masked = maskCardNumbers(text);
    const quotation = masked.length > LONGEST_QUOTATION ? `${masked.slice(0, LONGEST_QUOTATION)}...` : masked;
    throw new InputError(
      `${owner} \`${quotation}\` is not valid. ${maskCardNumbers(error.problem)}`,
      slip ?? error.hint,
    );
  }
}

/**
 * filtrex parses the expression and runs it once, over terms in place of values. Every operator checks its types and
 * returns a larger term, so all mistakes show on loading and a row costs only a few calls.
 */
function build({ source, terms }: Translation): Operand {
  const options = {
    constants: { ...terms, negation: NEGATION },
    operators: { ...ARITHMETIC, ...comparisons() },
    extraFunctions: {
      ...CHECKED_FUNCTIONS,
      any: (...sides: Operand[]) => (sides.length === 1 ? sides[0] : joined(sides, TRUE)),
      all,
    },
  };
  let built: unknown;
  try {
    // Its types expect comparisons to give booleans, and it returns the errors of a run instead of throwing them.
    built = compileExpression(source, options as unknown as Parameters<typeof compileExpression>[1])({});
  } catch (error) {
    built = error;
  }
  if (built instanceof InputError) throw built;
  if (built instanceof Error) throw incomplete();
  return built as Operand;
}

function incomplete(): InputError {
  return new InputError(
    'A value, an operator or a bracket is missing or out of place.',
    'Write it like: amount > 1000 and country in ("DE", "FR").',
  );
}

function all(...parts: (Operand | typeof NEGATION)[]): Operand {
  const sides: Operand[] = [];
  let negations = 0;
  for (const part of parts) {
    if (part === NEGATION) {
      negations++;
    } else {
      sides.push(negations % 2 === 1 ? not(part) : part);
      negations = 0;
    }
  }
  if (sides.length === 0) throw incomplete();
  return sides.length === 1 ? sides[0] : joined(sides, FALSE);
}

/** filtrex runs `1 < x < 5` as two comparisons that share x, and keeps the last, so that one takes in the first. */
function comparisons() {
  const endingIn = new Map<Operand, Quantity>();
  const chained = (compare: (left: Operand, right: Operand) => Quantity) => (left: Operand, right: Operand) => {
    const earlier = endingIn.get(left);
    const whole = earlier ? joined([earlier, compare(left, right)], FALSE) : compare(left, right);
    endingIn.set(right, whole);
    return whole;
  };
  const orderings = (['<', '<=', '>', '>='] as const).map((sign) => [
    sign,
    chained((left, right) => ordered(sign, left, right)),
  ]);
  return {
    ...Object.fromEntries(orderings),
    '==': chained(equal),
    '!=': chained((left, right) => not(equal(left, right))),
  };
}
