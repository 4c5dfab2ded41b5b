import { InputError } from '../../core/errors.js';
import { DAY, HOUR } from '../../core/time.js';
import { compareTexts, isMissing, not } from './comparisons.js';
import { asQuantity, asText, type Operand, type Quantity, single, type Term } from './terms.js';

const modulo = (value: number, divisor: number) => value - divisor * Math.floor(value / divisor);

function computed(type: Quantity['type'], value: Quantity['value']): Quantity {
  return { type, shown: 'the calculation', value };
}

function ofTwo(calculate: (left: number, right: number) => number) {
  return (left: Operand, right: Operand): Quantity => {
    const [first, second] = [left, right].map((side) => asQuantity(side, 'number').value);
    return computed('number', (read) => calculate(first(read), second(read)));
  };
}

function ofOne(type: Quantity['type'], calculate: (value: number) => number) {
  return (operand: Operand): Quantity => {
    const { value } = asQuantity(operand, type);
    return computed('number', (read) => calculate(value(read)));
  };
}

/** Adds or subtracts numbers, moves a time by a duration, or takes the gap between two times. */
function sum(sign: 1 | -1, left: Operand, right: Operand): Quantity {
  const [first, second] = [single(left), single(right)];
  if (first.type === 'time' && (second.type === 'duration' || (second.type === 'time' && sign < 0))) {
    const type = second.type === 'time' ? 'duration' : 'time';
    return { ...computed(type, (read) => first.value(read) + sign * second.value(read)), unit: first.unit };
  }
  return ofTwo((one, other) => one + sign * other)(first, second);
}

export const ARITHMETIC = {
  '+': (left: Operand, right: Operand) => sum(1, left, right),
  '-': (left: Operand, right?: Operand) => (right ? sum(-1, left, right) : ofOne('number', (value) => -value)(left)),
  '*': ofTwo((left, right) => left * right),
  '/': ofTwo((left, right) => (right === 0 ? Number.NaN : left / right)),
  // JavaScript makes 1 of a missing value to the power of 0.
  '^': ofTwo((left, right) => (Number.isNaN(left) ? left : left ** right)),
  mod: ofTwo(modulo),
};

function ofTexts(holds: (text: string, part: string) => boolean) {
  return (text: Operand, part: Operand) => compareTexts(asText(text), asText(part), holds);
}

function lower(operand: Operand): Term {
  const { shown, value } = asText(operand);
  return { type: 'text', shown, value: (read) => value(read)?.toLowerCase() };
}

const FUNCTIONS: Record<string, (...operands: Operand[]) => Term> = {
  abs: ofOne('number', Math.abs),
  ceil: ofOne('number', Math.ceil),
  floor: ofOne('number', Math.floor),
  round: ofOne('number', Math.round),
  sqrt: ofOne('number', Math.sqrt),
  log: ofOne('number', Math.log),
  min: ofTwo(Math.min),
  max: ofTwo(Math.max),
  hour: ofOne('time', (time) => modulo(Math.floor(time / HOUR), 24)),
  // 1 January 1970 was a Thursday.
  weekday: ofOne('time', (time) => modulo(Math.floor(time / DAY) + 3, 7) + 1),
  lower,
  contains: ofTexts((text, part) => text.includes(part)),
  startswith: ofTexts((text, part) => text.startsWith(part)),
  endswith: ofTexts((text, part) => text.endsWith(part)),
  empty: isMissing,
  exists: (operand) => not(isMissing(operand)),
};

/** The functions that an expression may call, each checking its number of arguments. */
export const CHECKED_FUNCTIONS = Object.fromEntries(
  Object.entries(FUNCTIONS).map(([name, build]) => [
    name,
    (...operands: Operand[]) => {
      if (operands.length === build.length) return build(...operands);
      throw new InputError(`${name}() takes ${build.length === 1 ? 'one value' : 'two values'}.`);
    },
  ]),
);
