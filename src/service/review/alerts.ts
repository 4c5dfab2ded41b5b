import { sql } from 'kysely';
import type * as z from 'zod';
import { type Schema, timeUnitOf } from '../../core/schema.js';
import { DAY } from '../../core/time.js';
import { countAlerts } from '../store/cases.js';
import type { Store } from '../store/store.js';
import { isPast, pageOf } from './paging.js';
import { showPayments } from './payments.js';
import type { Queue, queueQuery } from './shapes.js';

export type AlertFilter = z.output<typeof queueQuery>;

/** Stands for the label of an open alert, which has none. */
const OPEN = -1;
const LABELS = { open: [OPEN], closed: [0, 1], fraud: [1], genuine: [0], all: [OPEN, 0, 1] };

export async function queueOf(store: Store, schema: Schema, filter: AlertFilter): Promise<Queue> {
  const { rows, next } = await findAlerts(store, filter);
  const { open, fraud, genuine } = await countAlerts(store);
  const alerts = await showPayments(store, schema, rows);
  return { open, closed: fraud + genuine, timeUnit: timeUnitOf(schema), alerts, next };
}

/** A page of the payments whose alerts pass a filter. */
export async function findAlerts({ db }: Store, filter: AlertFilter) {
  const { status, order, action, rule, minAtRisk, from, to, limit, after } = filter;
  const measure = order === 'risk' ? 'at_risk' : 'alerts.time';
  // The indexes have each label's alerts in order. For a case, the planner must not take one of them for the case's own.
  const isByLabel = filter.case === undefined;
  let query = db
    .selectFrom('alerts')
    .innerJoin('payments', 'payments.sequence', 'alerts.payment')
    .selectAll('payments')
    .select('at_risk')
    .where(measure, 'is not', null)
    .where(isPast(after, measure, 'payment'));
  if (action) query = query.where('alerts.action', '=', action);
  if (rule) query = query.where('rule', '=', JSON.stringify(rule));
  if (filter.case !== undefined) query = query.where('case_id', '=', filter.case);
  if (minAtRisk !== undefined) query = query.where('at_risk', '>=', minAtRisk);
  if (from) query = query.where('alerts.time', '>=', Date.parse(from));
  if (to) query = query.where('alerts.time', '<', Date.parse(to) + DAY);
  // PostgreSQL does not see that "is null" leaves the rest of the index in order.
  if (isByLabel) query = query.orderBy('label');
  query = query
    .orderBy(measure, 'desc')
    .orderBy('payment')
    .limit(limit + 1);
  const parts = isByLabel
    ? LABELS[status].map((label) =>
        label === OPEN ? query.where('label', 'is', null) : query.where('label', '=', label),
      )
    : [query.where(sql`coalesce(label, ${sql.lit(OPEN)})`, 'in', LABELS[status])];
  const rows = (await Promise.all(parts.map((part) => part.execute()))).flat();
  const measureOf = (row: (typeof rows)[number]): number => (order === 'risk' ? row.at_risk : row.time);
  rows.sort((a, b) => measureOf(b) - measureOf(a) || a.sequence - b.sequence);
  return pageOf(rows, limit, (row) => [measureOf(row), row.sequence]);
}
