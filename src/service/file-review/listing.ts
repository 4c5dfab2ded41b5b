import type { Alert } from '../../engine/decide.js';
import { atRisk } from '../decisions/deciding.js';
import type { StoredDecision } from '../decisions/stored-decision.js';
import type { ServedModel } from '../models/served-model.js';
import { causeOf } from '../review/case-assignment.js';
import { audit } from '../store/audit.js';
import { casesOf, recountCases } from '../store/cases.js';
import { deleteRows, updateRows } from '../store/engines/by-key.js';
import { insertRows } from '../store/engines/engine.js';
import { labelsOf } from '../store/labels/read.js';
import { paymentsById } from '../store/payments/payments.js';
import type { Store } from '../store/store.js';
import type { Database, Tables } from '../store/tables.js';

const DECIDED = ['sequence', 'action', 'decision'] as const;
const RANK_AGAIN = `on conflict (payment) do update
  set at_risk = excluded.at_risk, action = excluded.action, rule = excluded.rule`;

/** The label in force of each payment that an analyst has judged, by the payment's id. */
export async function storedVerdicts(store: Store): Promise<Map<string, number>> {
  const { db } = store;
  const judged = await db
    .selectFrom('payments')
    .selectAll()
    .where('sequence', 'in', db.selectFrom('labels').select('payment').where('source', '!=', 'history'))
    .execute();
  const labels = await labelsOf(store, db, judged);
  return new Map(
    judged.flatMap(({ id, sequence }) => {
      const label = labels.get(sequence)?.at(-1)?.label;
      return typeof label === 'number' ? [[id, label] as const] : [];
    }),
  );
}

/** Makes these the open alerts, each under its payment's id. */
export function listAlerts(
  store: Store,
  served: ServedModel,
  { alerts, model }: { alerts: ReadonlyMap<string, Alert>; model: string },
  actor: string,
): Promise<void> {
  return store.write('all', async (db) => {
    const payments = [...(await paymentsById(store, db, [...alerts.keys()])).values()];
    const listed = new Set(payments.map(({ sequence }) => sequence));
    await withdrawOthers(db, store, listed);
    // A verdict may have come while the file was being ranked.
    const labels = await labelsOf(store, db, payments);
    const rows: Tables['alerts'][] = [];
    for (const payment of payments) {
      const { id, sequence, body } = payment;
      const { row, id: _, amount, ...decision } = alerts.get(id) as Alert;
      const stored: StoredDecision = { ...decision, reasons: [...decision.reasons], model };
      [payment.action, payment.decision] = [decision.action, JSON.stringify(stored)];
      const label = labels.get(sequence)?.at(-1)?.label ?? null;
      rows.push({
        payment: sequence,
        at_risk: atRisk(served.model, decision, JSON.parse(body)),
        label,
        ...causeOf(stored),
      });
    }
    await updateRows(store, db, 'payments', DECIDED, payments);
    await insertRows(store, db, 'alerts', rows, RANK_AGAIN);
    await recountCases(store, db, await casesOf(store, db, [...listed]));
    await audit(store, db, [{ actor, action: 'ranked the queue', reference: model }]);
  });
}

/** An open alert stays if someone is working on it, by a note or a claim, or if it is no row of a file. */
async function withdrawOthers(db: Database, store: Store, kept: ReadonlySet<number>): Promise<void> {
  const idle = await db
    .selectFrom('alerts')
    .leftJoin('cases', 'cases.id', 'alerts.case_id')
    .innerJoin('payments', 'payments.sequence', 'alerts.payment')
    .select('payment')
    .where('fingerprint', 'is', null)
    .where('label', 'is', null)
    .where('claimed_by', 'is', null)
    .where('payment', 'not in', db.selectFrom('notes').select('notes.payment'))
    .execute();
  const withdrawn = idle.map(({ payment }) => payment).filter((payment) => !kept.has(payment));
  const cases = await casesOf(store, db, withdrawn);
  const undecided = withdrawn.map((sequence) => ({ sequence, action: null, decision: null }));
  await deleteRows(store, db, 'alerts', 'payment', withdrawn);
  await updateRows(store, db, 'payments', DECIDED, undecided);
  await recountCases(store, db, cases);
}
