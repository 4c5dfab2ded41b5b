import { sql } from 'kysely';
import type * as z from 'zod';
import { linkColumns } from '../../cases/links.js';
import { groupBy } from '../../core/arrays.js';
import { type Schema, timeUnitOf } from '../../core/schema.js';
import { fromMilliseconds } from '../../core/time.js';
import { decisionOf } from '../decisions/stored-decision.js';
import { Refusal } from '../refusal.js';
import { audit } from '../store/audit.js';
import { CASES } from '../store/cases.js';
import { queryWith } from '../store/engines/engine.js';
import type { Body } from '../store/payments/bodies.js';
import type { Store } from '../store/store.js';
import type { CaseRow, Database, PaymentRow } from '../store/tables.js';
import { findAlerts } from './alerts.js';
import { caseGraph } from './case-graph.js';
import { isPast, pageOf } from './paging.js';
import { showEntity, showPayments } from './payments.js';
import type { CaseDetail, CaseList, CaseSummary, casesQuery } from './shapes.js';

/** A case is named after what its riskiest alerts share. */
const ALERTS_THAT_NAME = 10;
const LINKS_SHOWN = 3;
const ALERTS_SHOWN = 500;

export async function listCases(
  store: Store,
  schema: Schema,
  { status, order, claimed, minAlerts, limit, after }: z.output<typeof casesQuery>,
  analyst: string,
): Promise<CaseList> {
  // A closed case has nothing at risk.
  const measure = order === 'risk' && status === 'open' ? 'at_risk' : 'last_time';
  let query = store.db
    .selectFrom('cases')
    .selectAll()
    .where(status === 'open' ? sql<boolean>`open > 0` : sql<boolean>`open = 0`)
    .where(isPast(after, measure, 'id'));
  if (claimed === 'nobody') query = query.where('claimed_by', 'is', null);
  else if (claimed) query = query.where('claimed_by', claimed === 'me' ? '=' : '!=', analyst);
  if (minAlerts) query = query.where('alerts', '>=', minAlerts);
  const found = await query
    .orderBy(measure, 'desc')
    .orderBy('id')
    .limit(limit + 1)
    .execute();
  const { rows, next } = pageOf(found, limit, (row) => [row[measure], row.id]);
  const cases = await summariesOf(store, schema, rows);
  return { timeUnit: timeUnitOf(schema), cases, next };
}

export async function caseDetail(store: Store, schema: Schema, id: number): Promise<CaseDetail> {
  const row = await findCase(store.db, id);
  const { rows, next } = await findAlerts(store, { status: 'all', order: 'risk', case: row.id, limit: ALERTS_SHOWN });
  const payments = await showPayments(store, schema, rows);
  const graph = await caseGraph(store, schema, payments);
  return {
    ...(await summariesOf(store, schema, [row]))[0],
    timeUnit: timeUnitOf(schema),
    payments,
    next,
    graph: { ...graph, isPartial: graph.isPartial || next !== undefined },
  };
}

/** A claim tells colleagues who is at work on a case. It stops nobody's verdict. */
export async function changeClaim(
  store: Store,
  schema: Schema,
  id: number,
  analyst: string,
  change: 'claimed' | 'took over' | 'released',
): Promise<CaseSummary> {
  const claimed_by = change === 'released' ? null : analyst;
  const changed = await store.write([CASES], async (db) => {
    const row = await findCase(db, id);
    if (row.claimed_by === claimed_by) return row;
    if (row.claimed_by !== null && row.claimed_by !== analyst && change !== 'took over') {
      throw new Refusal(409, `${row.claimed_by} has claimed this case.`, 'To take it over, send "takeOver": true.');
    }
    await db.updateTable('cases').set({ claimed_by }).where('id', '=', row.id).execute();
    await audit(store, db, [{ actor: analyst, action: change, reference: `case ${row.id}` }]);
    return { ...row, claimed_by };
  });
  return (await summariesOf(store, schema, [changed]))[0];
}

async function findCase(db: Database, id: number): Promise<CaseRow> {
  const alert = await db.selectFrom('alerts').select('case_id').where('payment', '=', id).executeTakeFirst();
  const row = await db
    .selectFrom('cases')
    .selectAll()
    .where('id', '=', alert?.case_id ?? id)
    .executeTakeFirst();
  if (!row) throw new Refusal(404, `There is no case ${id}.`, 'Its payments may have been erased.');
  return row;
}

/** The riskiest alerts of each case, in one query. The engines spell a limit for each case differently. */
async function riskiestOf({ db, kind, elements }: Store, cases: readonly CaseRow[]) {
  const top = `select payment from alerts where case_id = cast(value->>0 as bigint)
    order by at_risk desc, payment limit ${ALERTS_THAT_NAME}`;
  const rows = await queryWith<PaymentRow & { case_id: number }>(
    db,
    `select case_id, payments.* from ${elements} cross join payments cross join alerts
      where sequence ${kind === 'sqlite' ? `in (${top})` : `= any(array(${top}))`} and payment = sequence
      order by at_risk desc, payment`,
    cases.map(({ id }) => [id]),
  );
  return groupBy(rows, ({ case_id }) => case_id);
}

async function summariesOf(store: Store, schema: Schema, cases: readonly CaseRow[]): Promise<CaseSummary[]> {
  const byCase = await riskiestOf(store, cases);
  const [unit, columns] = [timeUnitOf(schema), linkColumns(schema)];
  const linksOf = (alerts: readonly PaymentRow[]) => {
    const values = alerts.flatMap((alert) => {
      const body: Body = JSON.parse(alert.body);
      return columns.flatMap(({ name }) => (Object.hasOwn(body, name) ? showEntity(store, name, body[name]) : []));
    });
    return [...groupBy(values, ({ key }) => key).values()]
      .filter(({ length }) => length > 1 || alerts.length === 1)
      .sort((a, b) => b.length - a.length)
      .slice(0, LINKS_SHOWN)
      .map(([entity]) => entity);
  };
  return cases.map(({ id, alerts, open, frauds, at_risk, first_time, last_time, claimed_by }) => {
    const rows = byCase.get(id) ?? [];

    return {
      id,
      alerts,
      open,
      frauds,
      atRisk: at_risk,
      first: fromMilliseconds(first_time, unit),
      last: fromMilliseconds(last_time, unit),
      claimedBy: claimed_by ?? undefined,
      links: linksOf(rows),
      reason: decisionOf(rows[0])?.reasons[0]?.text,
    };
  });
}
