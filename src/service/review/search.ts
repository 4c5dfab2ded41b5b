import { sql } from 'kysely';
import { ungrouped } from '../../core/card-numbers.js';
import { type Schema, timeUnitOf } from '../../core/schema.js';
import { isSecret } from '../../core/sensitive-columns.js';
import { isNamed, ORDER } from '../../table/roles/vocabulary.js';
import { entityName, paymentsOfEntity } from '../store/entities/entities.js';
import { type Body, storedId } from '../store/payments/bodies.js';
import { paymentsById } from '../store/payments/payments.js';
import { storedForms } from '../store/privacy/resealing.js';
import { withoutSeals } from '../store/privacy/sealing.js';
import type { Store } from '../store/store.js';
import type { PaymentRow } from '../store/tables.js';
import { browsableColumns, showEntity, showPayments } from './payments.js';
import type { SearchMatches, ShownEntity } from './shapes.js';

const MOST_MATCHES = 20;
/** No index finds a part of a value, so that is looked for in the latest payments alone. */
const SKIMMED = 10_000;
const SHORTEST_PART = 3;

/** The columns in which a whole value is found at once: the entities, and an order's number beside the payment's id. */
export function searchedColumns(schema: Schema): string[] {
  const { columns, roles } = schema;
  const orders = columns.filter(({ name, kind }) => kind === 'text' && name !== roles.id && isNamed(name, [ORDER[0]]));
  return [
    ...new Set([
      ...browsableColumns(schema),
      ...orders.map(({ name }) => name).filter((name) => !isSecret(name, roles)),
    ]),
  ];
}

/** Whole values in all the store or, if there are none, parts of values in its latest payments. */
export async function search(store: Store, schema: Schema, text: string): Promise<SearchMatches> {
  const whole = await wholeMatches(store, schema, text);
  const { payments, entities } = whole.payments.length > 0 ? whole : await partialMatches(store, schema, text);
  return {
    timeUnit: timeUnitOf(schema),
    payments: await showPayments(
      store,
      schema,
      distinct(payments, ({ sequence }) => sequence),
    ),
    entities: distinct(entities, ({ key }) => key),
  };
}

function distinct<Item>(items: readonly Item[], keyOf: (item: Item) => unknown): Item[] {
  return [...new Map(items.map((item) => [keyOf(item), item])).values()].slice(0, MOST_MATCHES);
}

async function wholeMatches(store: Store, schema: Schema, text: string) {
  const payments = [...(await paymentsById(store, store.db, [storedId(text, 'text', store)])).values()];
  const entities: ShownEntity[] = [];
  const browsable = browsableColumns(schema);
  for (const column of searchedColumns(schema)) {
    const forms = [text, text.toLowerCase()].flatMap((spelling) => storedForms(spelling, column, schema.roles, store));
    for (const form of new Set(forms)) {
      const found = await paymentsOfEntity(store, store.db, entityName(store, column, form), MOST_MATCHES);
      if (found.length > 0 && browsable.includes(column))
        entities.push(showEntity(store, column, JSON.parse(found[0].body)[column]));
      payments.push(...found);
    }
  }
  return { payments, entities };
}

async function partialMatches(store: Store, schema: Schema, text: string) {
  const part = ungrouped(text).toLowerCase();
  const [payments, entities]: [PaymentRow[], ShownEntity[]] = [[], []];
  if (part.length < SHORTEST_PART) return { payments, entities };
  // SQLite knows the cases of ASCII letters alone, so any other letter stands for itself in either case.
  const pattern = `%${JSON.stringify(part)
    .slice(1, -1)
    .replace(/[%_!]/g, '!$&')
    .replace(/[^\p{ASCII}]/gu, '_')}%`;
  const like = sql.raw(store.kind === 'sqlite' ? 'like' : 'ilike');
  const { db } = store;
  const oldest = db.selectFrom('payments').select('sequence').orderBy('sequence', 'desc').limit(1).offset(SKIMMED);
  const candidates = await db
    .selectFrom('payments')
    .selectAll()
    .where('sequence', '>', (await oldest.executeTakeFirst())?.sequence ?? 0)
    .where(sql<boolean>`(body ${like} ${pattern} escape '!' or id ${like} ${pattern} escape '!')`)
    .orderBy('sequence', 'desc')
    .limit(25 * MOST_MATCHES)
    .execute();
  const holdsPart = (value: unknown) => withoutSeals(String(value)).toLowerCase().includes(part);
  const browsable = browsableColumns(schema);
  for (const payment of candidates) {
    const body: Body = JSON.parse(payment.body);
    const columns = Object.keys(body).filter((name) => name !== schema.roles.time && holdsPart(body[name]));
    if (columns.length > 0 || holdsPart(payment.id)) payments.push(payment);
    for (const column of columns)
      if (browsable.includes(column)) entities.push(showEntity(store, column, body[column]));
  }
  return { payments, entities };
}
