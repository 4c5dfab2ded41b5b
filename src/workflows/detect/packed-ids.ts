import { type TextColumn, textOf } from '../../core/table.js';
import type { Alert } from '../../engine/decide.js';
import type { Transactions } from '../../training/dataset/transactions.js';

export interface PackedIds {
  /** The same transactions, with no id column in their table. */
  readonly transactions: Transactions;
  withId(alert: Alert): Alert;
}

/** Well below V8's longest string. */
const MOST_LETTERS = 2 ** 28;

/**
 * Joins the ids into one string, unless they `areDrawnOn` for a let-through, or one of the `conditions` may read them.
 * Only alerts need them, and until then millions of small strings would be traced at every garbage collection.
 */
export function packIds(transactions: Transactions, conditions: readonly string[], areDrawnOn = false): PackedIds {
  const { table, schema } = transactions;
  const { id, features, entities } = schema.roles;
  const unpacked = { transactions, withId: (alert: Alert) => alert };
  if (id === undefined || areDrawnOn || [...conditions, ...features, ...entities].some((text) => text.includes(id)))
    return unpacked;
  const column = textOf(table, id);
  const idOf = packed(column);
  if (!idOf) return unpacked;
  const columns = table.columns.filter(({ name }) => name !== id);
  return { transactions: { ...transactions, table: { ...table, columns } }, withId: idAdder(column.codes, idOf) };
}

// These are apart from `packIds`, so that the functions which they return hold on to nothing else.

function packed(column: TextColumn): ((code: number) => string) | undefined {
  const { serials } = column;
  if (serials) return (code) => String(serials[code]);
  const { levels } = column;
  const ends = new Float64Array(levels.length + 1);
  for (let code = 0; code < levels.length; code++) ends[code + 1] = ends[code] + levels[code].length;
  if (ends[levels.length] > MOST_LETTERS) return undefined;
  const joined = levels.join('');
  return (code) => joined.slice(ends[code], ends[code + 1]);
}

function idAdder(codes: Int32Array, idOf: (code: number) => string): PackedIds['withId'] {
  return (alert) => (codes[alert.row - 1] < 0 ? alert : { ...alert, id: idOf(codes[alert.row - 1]) });
}
