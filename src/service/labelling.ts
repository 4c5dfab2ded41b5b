import * as z from 'zod';
import { maskCardNumbers } from '../core/card-numbers.js';
import { InputError } from '../core/errors.js';
import { fromMilliseconds, type TimeUnit, toMilliseconds } from '../core/time.js';
import { Refusal } from './refusal.js';
import { audit } from './store/audit.js';
import { isPlainText, storedId } from './store/bodies.js';
import { insertRows } from './store/engine.js';
import { entitiesIn, filing } from './store/entities.js';
import { byKnownAt, labelName, labelsOf } from './store/label-rows.js';
import { paymentsById, presentTime } from './store/payments.js';
import type { Store } from './store/store.js';
import type { Database, LabelRow, PaymentRow } from './store/tables.js';
import type { Holder } from './store/tokens.js';

export const labelSchema = z.strictObject({
  id: z.union([z.string(), z.number()], 'Give the id of a payment').describe("The payment's id"),
  label: z.literal(['fraud', 'genuine', 1, 0, true, false]),
  source: z
    .enum(['chargeback', 'verdict'])
    .optional()
    .describe("By default a verdict for an analyst's token, else a chargeback"),
  knownAt: z
    .union([z.string(), z.number()])
    .optional()
    .describe('When it became known, and so feeds history. By default now'),
  note: z.string().max(2000).refine(isPlainText, 'Must be valid Unicode with no NUL').optional(),
  replaces: z.int().optional().describe('The `revision` of the label that this verdict corrects'),
});

export const receiptSchema = z.object({
  id: z.union([z.string(), z.number()]),
  label: z.enum(['fraud', 'genuine']).optional(),
  knownAt: z.union([z.string(), z.number()]),
  revision: z.int(),
  repeated: z.boolean().describe('Whether it was stored already, and so changed nothing'),
});

type GivenLabel = z.output<typeof labelSchema>;
type Receipt = z.output<typeof receiptSchema>;

/** Stores all of the labels or none. History reads them from the log when it next meets their entities. */
export async function recordLabels(
  store: Store,
  given: readonly GivenLabel[],
  holder: Holder,
  unit: TimeUnit | undefined,
): Promise<Receipt[]> {
  const drafts = given.map((label) => draftOf(label, holder, unit, store));
  const ids = [...new Set(drafts.map(({ id }) => id))];
  const seen = await paymentsById(store, store.db, ids);
  const locks = (columns: readonly string[]) => [
    ...ids,
    ...[...seen.values()].flatMap((payment) => entitiesOf(store, payment, columns)),
  ];
  return store.write(locks, async (transaction, { entityColumns = [] }) => {
    // Read again, since one of them may have been erased before the locks were granted.
    const payments = await paymentsById(store, transaction, [...seen.keys()]);
    const labels = await labelsOf(store, transaction, [...payments.values()]);
    const now = await presentTime(transaction);
    const sequences = await store.reserve(transaction, drafts.length);
    const added: [LabelRow, PaymentRow][] = [];
    const receipts = drafts.map(({ id, knownAt, replaces, ...draft }, index) => {
      const payment = payments.get(id);
      if (!payment) throw new Refusal(404, `No payment has the id "${maskCardNumbers(String(given[index].id))}".`);
      const earlier = labels.get(payment.sequence) ?? [];
      const known_at = Math.max(payment.time, knownAt ?? Math.max(now, earlier.at(-1)?.known_at ?? now));
      const row = { ...draft, sequence: sequences[index], payment: payment.sequence, known_at };
      const repeat = repeatOf(row, earlier, knownAt !== undefined);
      if (!repeat) {
        refuseOverwriting(row, earlier.at(-1), replaces);
        earlier.push(row);
        earlier.sort(byKnownAt);
        added.push([row, payment]);
      }
      const { sequence, label, known_at: time } = repeat ?? row;
      return {
        id: given[index].id,
        label: labelName(label),
        knownAt: fromMilliseconds(time, unit),
        revision: sequence,
        repeated: Boolean(repeat),
      };
    });
    await storeLabels(store, transaction, added, entityColumns);
    await closeAlerts(transaction, labels);
    return receipts;
  });
}

function entitiesOf(store: Store, { body }: PaymentRow, columns: readonly string[]): string[] {
  return entitiesIn(store, JSON.parse(body), columns);
}

/** Logs new labels, files them under their payments' entities, and notes who gave them. */
async function storeLabels(
  store: Store,
  transaction: Database,
  added: readonly [LabelRow, PaymentRow][],
  entityColumns: readonly string[],
): Promise<void> {
  const rows = added.map(([row]) => row);
  const filed = added.flatMap(([row, payment]) =>
    filing(entitiesOf(store, payment, entityColumns), payment, row.sequence),
  );
  await insertRows(store, transaction, 'labels', rows);
  await store.index.add(transaction, filed);
  const deeds = rows.map(({ actor, source, label, payment }) => ({
    actor,
    action: `${source}: ${labelName(label)}`,
    reference: `payment ${payment}`,
  }));
  await audit(store, transaction, deeds);
}

function draftOf(given: GivenLabel, { name, role }: Holder, unit: TimeUnit | undefined, store: Store) {
  const usual = role === 'analyst' ? 'verdict' : 'chargeback';
  const source = given.source ?? usual;
  if (source !== usual && role !== 'admin') throw new Refusal(403, `A token for ${role} cannot send a ${source}.`);
  const knownAt = given.knownAt === undefined ? undefined : toMilliseconds(given.knownAt, unit);
  if (knownAt !== undefined && Number.isNaN(new Date(knownAt).getTime())) {
    throw new InputError(
      'The field "knownAt" is not a time.',
      `Give ${unit ? `a number of ${unit}s or ` : ''}ISO 8601.`,
    );
  }
  return {
    id: storedId(given.id, 'id', store),
    label: Number(given.label === 'fraud' || Number(given.label) === 1),
    note: given.note ? maskCardNumbers(given.note) : null,
    actor: name,
    replaces: given.replaces,
    source,
    knownAt,
  };
}

/** The stored label of which this is a retry: the last from its source, or any with the same stated time. */
function repeatOf(row: LabelRow, earlier: readonly LabelRow[], isDated: boolean): LabelRow | undefined {
  const candidates = earlier.filter(
    ({ source, known_at }) => source === row.source && (!isDated || known_at === row.known_at),
  );
  const last = candidates.at(-1);
  const isSameSender = row.source === 'chargeback' || (last?.actor === row.actor && last.note === row.note);
  return last?.label === row.label && isSameSender ? last : undefined;
}

function refuseOverwriting({ source }: LabelRow, inForce: LabelRow | undefined, replaces: number | undefined): void {
  if (source !== 'verdict' || !inForce || inForce.label === null || inForce.sequence === replaces) return;
  throw new Refusal(
    409,
    `${inForce.actor} has already marked this payment ${labelName(inForce.label)}.`,
    `To correct that, send the verdict with "replaces": ${inForce.sequence}.`,
  );
}

async function closeAlerts(transaction: Database, labels: ReadonlyMap<number, readonly LabelRow[]>): Promise<void> {
  for (const label of [0, 1]) {
    const payments = [...labels].flatMap(([payment, rows]) => (rows.at(-1)?.label === label ? payment : []));
    if (payments.length > 0) {
      await transaction.updateTable('alerts').set({ label }).where('payment', 'in', payments).execute();
    }
  }
}
