import { canonicalText, unguarded } from '../../../core/canonical-text.js';
import { holdsCardNumber } from '../../../core/card-numbers.js';
import { InputError } from '../../../core/errors.js';
import { foldCase } from '../../../core/match-key.js';
import type { ColumnType, Roles, Schema } from '../../../core/schema.js';
import { cardTestOf, isSecret } from '../../../core/sensitive-columns.js';
import { toMilliseconds } from '../../../core/time.js';
import { isDerived } from '../../../model/computed.js';
import { fieldReader } from '../../../model/field-reader.js';
import { fieldOf, type Transaction } from '../../../model/fields.js';
import { isSealed, type Sealer } from '../privacy/sealing.js';
import type { PaymentRow } from '../tables.js';
import { asPaid, computedField, isConverted } from './computed-fields.js';

/** A transaction as the store keeps it. */
export type Body = Readonly<Record<string, string | number>>;

const LONGEST_ID = 200;
const DEEPEST_NESTING = 32;

/**
 * Returns a function that keeps a transaction's values for the training file's columns, with card numbers sealed and no
 * secret. Any other field is dropped, since nothing says that it is safe to keep. Derived columns are worked out
 * before the sealing, unless a file has given their values as `derived`.
 */
export function bodyMaker(
  schema: Schema,
  sealer: Sealer,
  sealerFor = columnSealer,
): (transaction: Transaction, derived?: Transaction) => Body {
  const { columns, roles } = schema;
  const own = columns
    .filter(({ name }) => name !== roles.label && name !== roles.labelTime)
    .flatMap((column) => {
      const seal = sealerFor(column.name, roles, sealer);
      if (!seal) return [];
      // Text is kept as it was sent, and folded when it is read. That is too late for a secret, which is only a hash.
      const isFolded = column.foldsCase && isSecret(column.name, roles);
      const read = storedReader(columns, asSpelled(column));
      return { column, seal: isFolded ? (text: string) => seal(foldCase(text)) : seal, read };
    });
  const paid = own
    .filter(({ column }) => isConverted(column))
    .map(({ column: { name }, seal }) => ({
      column: { name: asPaid(name), kind: 'number' } as ColumnType,
      seal,
      read: (transaction: Transaction) => fieldOf(transaction, name),
    }));
  const kept = [...own, ...paid];
  const leftOut = new Map(roles.leftOut.map(({ column }) => [column, cardTestOf(column)]));
  const isQuantity = ({ name, kind, unit }: ColumnType, value: string | number): boolean =>
    kind !== 'text' &&
    (typeof value === 'number' || (kind === 'time' && !Number.isNaN(toMilliseconds(value, unit)))) &&
    !(leftOut.has(name) && holdsCardNumber(String(value), leftOut.get(name)));
  const idField = idFieldOf(schema);
  return (transaction, derived) => {
    const body: Record<string, string | number> = {};
    for (const { column, seal, read } of kept) {
      const given = (derived && isDerived(column) ? derived[column.name] : undefined) ?? read(transaction);
      const value = typeof given === 'boolean' ? String(given) : given;
      if (typeof value !== 'string' && typeof value !== 'number') continue;
      const stored = isQuantity(column, value) ? value : seal(tidied(`${value}`));
      if (stored !== '') body[column.name] = stored;
    }
    // An id that is no column is kept only where the payment's key would hide it.
    const id = roles.id === undefined ? String(transaction[idField] ?? '').trim() : '';
    if (id && sealer.sealId(id) !== id) body[idField] = sealer.seal(id, 'certain');
    return body;
  };
}

/** History reads the stored amount, so one that other fields sign or stand in for is stored as the model reads it. */
function storedReader(columns: readonly ColumnType[], column: ColumnType): (transaction: Transaction) => unknown {
  if (column.computed) return computedField(columns, column);
  const asGiven = (transaction: Transaction): unknown => fieldOf(transaction, column.name);
  if (column.direction === undefined && !column.estimate) return asGiven;
  const read = fieldReader(columns, column);
  return (transaction) => {
    try {
      return read(transaction);
    } catch (error) {
      // The payment's own parsing reports this, where the model needs the field.
      if (error instanceof InputError) return asGiven(transaction);
      throw error;
    }
  };
}

export const asSpelled = ({ foldsCase: _, ...column }: ColumnType): ColumnType => column;

/** Text as a table would hold it. */
export const tidied = (text: string): string => canonicalText(text.trim());

/** Returns a function that gives a column's tidied text as the store keeps it, or none if it keeps nothing of it. */
export function columnSealer(column: string, roles: Roles, sealer: Sealer): ((text: string) => string) | undefined {
  // History needs an entity's values, even where they are secrets.
  if (isSecret(column, roles)) return roles.entities.includes(column) ? sealer.sealSecret : undefined;
  const test = cardTestOf(column, roles.id);
  return (text) => sealer.seal(text, test);
}

/** Where the training file had no id, the caller may send one as "id". */
export function idFieldOf({ roles, columns }: Schema): string {
  return roles.id ?? (columns.some(({ name }) => name === 'id') ? 'payment_id' : 'id');
}

/** A payment's id as people know it, and as labels may give it. Its key seals any long number, and its body only a card. */
export function shownId({ id }: Pick<PaymentRow, 'id'>, body: Body, schema: Schema): string {
  const own = body[idFieldOf(schema)];
  return typeof own === 'string' && isSealed(id) && !isSealed(own) ? own : id;
}

/** An id as the store keeps it. `field` names it in messages. */
export function storedId(given: unknown, field: string, sealer: Sealer): string {
  const id = typeof given === 'string' || Number.isSafeInteger(given) ? String(given).trim() : '';
  if (id !== '' && id.length <= LONGEST_ID && isPlainText(id)) {
    // In a table, null is no value, and a card or a guarded formula has one spelling. Two ids must stay two.
    return sealer.sealId(holdsCardNumber(id) || id !== unguarded(id) ? id : canonicalText(id) || id);
  }
  throw new InputError(
    given === undefined || given === null ? `The field "${field}" is missing.` : `The field "${field}" is not an id.`,
    `An id is text of 1 to ${LONGEST_ID} characters, or a whole number below 2^53. It makes a retry safe.`,
  );
}

/** PostgreSQL refuses a NUL or half a surrogate pair, which would fail the other requests of the same commit. */
export function isPlainText(text: string): boolean {
  return !/[\0\p{Surrogate}]/u.test(text);
}

/** The same text for the same JSON value, whatever the order of its keys. */
export function canonical(value: unknown, depth = 0): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (depth > DEEPEST_NESTING) throw new InputError(`The transaction is nested over ${DEEPEST_NESTING} levels deep.`);
  let text = Array.isArray(value) ? '[' : '{';
  for (const key of Object.keys(value).sort()) {
    text += `${JSON.stringify(key)}:${canonical((value as Transaction)[key], depth + 1)},`;
  }
  return `${text}}`;
}
