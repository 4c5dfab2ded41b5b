import { canonicalText } from '../../core/canonical-text.js';
import { InputError } from '../../core/errors.js';
import {
  asQuantity,
  asText,
  condition,
  FALSE,
  type Operand,
  type Quantity,
  single,
  type Term,
  type Text,
  TRUE,
  UNKNOWN,
} from './terms.js';

const ORDERINGS = {
  '==': (left: number, right: number) => left === right,
  '<': (left: number, right: number) => left < right,
  '<=': (left: number, right: number) => left <= right,
  '>': (left: number, right: number) => left > right,
  '>=': (left: number, right: number) => left >= right,
};

export type Ordering = keyof typeof ORDERINGS;

export function not(operand: Operand): Quantity {
  const { value } = asQuantity(operand, 'condition');
  return condition((read) => TRUE - value(read));
}

/** Joins conditions: "and" stops at the first FALSE, "or" at the first TRUE. */
export function joined(operands: readonly Operand[], decisive: typeof TRUE | typeof FALSE): Quantity {
  const sides = operands.map((operand) => asQuantity(operand, 'condition').value);
  return condition((read) => {
    let truth = TRUE - decisive;
    for (const side of sides) {
      const found = side(read);
      if (found === decisive) return decisive;
      if (found === UNKNOWN) truth = UNKNOWN;
    }
    return truth;
  });
}

export function isMissing(operand: Operand): Quantity {
  const term = single(operand);
  return condition((read) => {
    const value = term.value(read);
    return value === undefined || Number.isNaN(value) ? TRUE : FALSE;
  });
}

export function compareTexts(left: Text, right: Text, holds: (left: string, right: string) => boolean): Quantity {
  return condition((read) => {
    const first = left.value(read);
    const second = right.value(read);
    if (first === undefined || second === undefined) return UNKNOWN;
    return holds(first, second) ? TRUE : FALSE;
  });
}

export function ordered(ordering: Ordering, left: Operand, right: Operand): Quantity {
  const sides = [single(left), single(right)];
  const hasNumberColumn = sides.some(({ type, literal }) => type === 'number' && literal === undefined);
  const timed = sides.find((side): side is Quantity => side.type === 'time' || side.type === 'duration');
  const [first, second] = sides.map(
    (side) => (timed && !hasNumberColumn ? asQuantity(side, timed.type, timed.unit) : asQuantity(side, 'number')).value,
  );
  const holds = ORDERINGS[ordering];
  return condition((read) => {
    const one = first(read);
    const other = second(read);
    if (Number.isNaN(one) || Number.isNaN(other)) return UNKNOWN;
    return holds(one, other) ? TRUE : FALSE;
  });
}

/** Equality with one value, or with any of a list. */
export function equal(left: Operand, right: Operand): Quantity {
  const term = single(left);
  if (!('type' in right)) return among(term, right.map(single));
  if (term.literal !== undefined && right.literal === undefined) return equal(right, term);
  if (term.literal !== undefined) throw new InputError(`${term.shown} and ${right.shown} are both fixed values.`);
  if (right.type === 'null' || right.literal === '') return isMissing(term);
  if (term.type !== 'text') return ordered('==', term, right);
  return compareTexts(term, asText(right), (one, other) => canonicalText(one) === canonicalText(other));
}

function among(term: Term, choices: readonly Term[]): Quantity {
  const equalities = choices.map((choice) => equal(term, choice));
  const isPlainList = choices.every(({ type, literal }) => literal && (type === 'text' || /^\d/.test(literal)));
  if (term.type !== 'text' || !isPlainList) return joined(equalities, TRUE);
  // Lists of merchants or devices run to thousands.
  const listed = new Set(choices.map(({ literal }) => canonicalText(literal ?? '')));
  return condition((read) => {
    const value = term.value(read);
    if (value === undefined) return UNKNOWN;
    return listed.has(canonicalText(value)) ? TRUE : FALSE;
  });
}
