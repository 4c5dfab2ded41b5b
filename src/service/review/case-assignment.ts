import { isShared, joinGroups, type LinkColumn, usageOf } from '../../cases/links.js';
import { ACTIONS } from '../../decisions/actions.js';
import { decisionOf, type StoredDecision } from '../decisions/stored-decision.js';
import { CASES, recountCases } from '../store/cases.js';
import { updateRows } from '../store/engines/by-key.js';
import { insertRows, query, queryWith } from '../store/engines/engine.js';
import { entityName, paymentsOfEntity } from '../store/entities/entities.js';
import { turnTaker } from '../store/pacing.js';
import type { Body } from '../store/payments/bodies.js';
import type { Store } from '../store/store.js';
import type { CaseRow, Database, PaymentRow } from '../store/tables.js';
import { detectBurst } from './bursts.js';

export const ALERTS_A_SLICE = 40;
/** An entity is judged, and its other alerts are looked for, among this many of its payments. */
export const PAYMENTS_EXAMINED = 200;

type Unassigned = Pick<PaymentRow, 'sequence' | 'time' | 'received_at' | 'body' | 'decision'>;

const NEW_CASE = { alerts: 0, open: 0, frauds: 0, at_risk: 0, first_time: 0, last_time: 0, claimed_by: null };

/** Puts a slice of new alerts in cases. It runs after their decisions, and apart. */
export async function assignCases(store: Store, columns: readonly LinkColumn[]): Promise<void> {
  const unassigned = await store.db
    .selectFrom('alerts')
    .innerJoin('payments', 'payments.sequence', 'alerts.payment')
    .select(['sequence', 'payments.time', 'received_at', 'body', 'decision'])
    .where('alerts.time', 'is', null)
    .orderBy('alerts.time')
    .orderBy('payment')
    .limit(ALERTS_A_SLICE)
    .execute();
  if (unassigned.length === 0) return;
  const linked = await linkedAlerts(store, columns, unassigned);
  await store.write([CASES], async (db, settings) => {
    await assign(store, db, unassigned, linked);
    await detectBurst(store, db, unassigned[unassigned.length - 1], settings);
  });
}

/** What an alert's row repeats of its decision. */
export function causeOf({ action, rule }: Partial<StoredDecision> = {}) {
  return { action: action ?? null, rule: rule === undefined ? null : JSON.stringify(rule) };
}

/** Whether these payments of one entity show it to be shared. */
export function showsSharing(column: LinkColumn, payments: readonly PaymentRow[]): boolean {
  const uses = payments.map(({ sequence, body, action }) => ({
    user: (column.users && JSON.parse(body)[column.users]) ?? sequence,
    isSuspect: action !== null && ACTIONS[action].isAlert,
  }));
  return isShared(column, usageOf(uses));
}

/** For each entity of the new alerts that is not a shared one, the alerts that it has. */
async function linkedAlerts(store: Store, columns: readonly LinkColumn[], unassigned: readonly Unassigned[]) {
  const last = unassigned[unassigned.length - 1].sequence;
  const entities = new Map<string, { column: LinkColumn; alerts: number[] }>();
  for (const { sequence, body: text } of unassigned) {
    const body: Body = JSON.parse(text);
    for (const column of columns.filter(({ name }) => Object.hasOwn(body, name))) {
      const key = entityName(store, column.name, body[column.name]);
      entities.set(key, { column, alerts: [...(entities.get(key)?.alerts ?? []), sequence] });
    }
  }
  await store.index.refresh(store.db);
  const groups: number[][] = [];
  const giveWay = turnTaker();
  for (const [key, { column, alerts }] of entities) {
    await giveWay();
    const earlier = await query<{ payment: number }>(store, store.db, ALERTS_OF_ENTITY, key, last);
    const group = [...new Set([...alerts, ...earlier.map(({ payment }) => payment)])];
    if (group.length < 2) continue;
    if (!showsSharing(column, await paymentsOfEntity(store, store.db, key, PAYMENTS_EXAMINED, last)))
      groups.push(group);
  }
  return groups;
}

const ALERTS_OF_ENTITY = `select alerts.payment from (select payment from entity_events where entity = $1 and sequence <= $2
  order by sequence desc limit ${PAYMENTS_EXAMINED}) as latest join alerts on alerts.payment = latest.payment`;

/** Gives each new alert a case: its own, or the largest open one that it is linked to, which takes in the others. */
async function assign(store: Store, db: Database, unassigned: readonly Unassigned[], linked: readonly number[][]) {
  const copies = new Map(unassigned.map((row) => [row.sequence, { time: row.time, ...causeOf(decisionOf(row)) }]));
  // Read again under the lock, since another replica may have assigned or erased some.
  const rows = await queryWith<CaseRow & { payment: number; case_id: number | null }>(
    db,
    `select payment, case_id, cases.* from ${store.elements} cross join alerts left join cases on cases.id = case_id
      where payment = cast(value->>0 as bigint)`,
    [...new Set([...copies.keys(), ...linked.flat()])].map((payment) => [payment]),
  );
  const fresh = new Set(
    rows.flatMap(({ payment, case_id }) => (case_id === null && copies.has(payment) ? payment : [])),
  );
  const inOpenCases = rows.filter(({ open }) => open > 0);
  const openCases = new Map(inOpenCases.map((row) => [row.id, row]));
  const caseIds = new Map(inOpenCases.map(({ payment, id }) => [payment, id]));
  const groups = linked.map((group) =>
    group.flatMap((alert) => (fresh.has(alert) ? alert : (caseIds.get(alert) ?? []))),
  );
  const assigned = new Map<number, number>();
  const [opened, changed]: number[][] = [[], []];
  for (const members of joinGroups([...groups, ...Array.from(fresh, (alert) => [alert])])) {
    const cases = members.flatMap((member) => openCases.get(member) ?? []).sort((a, b) => b.alerts - a.alerts);
    const id = cases[0]?.id ?? Math.min(...members);
    if (cases.length === 0) opened.push(id);
    if (cases.length > 1) await merge(db, cases);
    for (const member of members) if (fresh.has(member)) assigned.set(member, id);
    changed.push(id, ...cases.map((each) => each.id));
  }
  const added = opened.map((id) => ({ id, ...NEW_CASE }));
  await insertRows(store, db, 'cases', added, 'on conflict do nothing');
  const alerts = Array.from(assigned, ([payment, case_id]) => ({ payment, case_id, ...copies.get(payment) }));
  await updateRows(store, db, 'alerts', ['payment', 'case_id', 'time', 'action', 'rule'], alerts);
  await recountCases(store, db, changed);
}

/** The first takes in the others, which the next recount removes. */
async function merge(db: Database, cases: readonly CaseRow[]): Promise<void> {
  const [id, ...others] = cases.map((each) => each.id);
  const claimed_by = cases.find((each) => each.claimed_by)?.claimed_by ?? null;
  await db.updateTable('alerts').set({ case_id: id }).where('case_id', 'in', others).execute();

  await db.updateTable('cases').set({ claimed_by }).where('id', '=', id).execute();
}
