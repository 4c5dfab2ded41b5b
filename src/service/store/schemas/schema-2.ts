import type { Schema } from '../../../core/schema.js';
import { filingOfStored, isChangedByFolding } from '../entities/entities.js';
import type { Body } from '../payments/bodies.js';
import { allPayments } from '../payments/payments.js';
import { readSettings, writeSetting } from '../settings.js';
import type { Database } from '../tables.js';

import { type MigrationStep, statements } from './step.js';
import { wipeSecrets } from './wipe-secrets.js';

/** Cases, notes and the outbox. Alerts of schema 1 have no case yet, like any new alert, and get one in the same way. */
const REVIEW_TABLES = statements(({ key }) => [
  'alter table alerts add column case_id bigint',
  'alter table alerts add column time bigint',
  'create index alerts_by_time on alerts (time, payment)',
  'alter table alerts add column action text',
  'alter table alerts add column rule text',
  // The queue's orders, under each filter that few alerts may pass.
  'create index alerts_by_label on alerts (label, time desc, payment) where time is not null',
  ...Object.entries({ risk: 'at_risk', time: 'time' }).flatMap(([order, measure]) => [
    `create index alerts_by_action_and_${order} on alerts (action, label, ${measure} desc, payment, rule) where action is not null`,
    `create index alerts_by_rule_and_${order} on alerts (rule, label, ${measure} desc, payment, action) where rule is not null`,
  ]),
  'create index alerts_by_case on alerts (case_id, at_risk desc, payment) where case_id is not null',
  `create table cases (id ${key}, alerts bigint not null, open bigint not null, frauds bigint not null,
    at_risk double precision not null, first_time bigint not null, last_time bigint not null, claimed_by text)`,
  'create index open_cases_by_risk on cases (at_risk desc, id) where open > 0',
  'create index cases_by_time on cases (last_time)',
  `create table notes (sequence ${key}, payment bigint not null, at bigint not null, actor text not null,
    text text not null)`,
  'create index notes_by_payment on notes (payment)',
  `create table events (sequence ${key}, id text not null, place bigint, at bigint not null, type text not null,
    payment bigint, data text not null, due_at bigint, attempts bigint not null)`,
  'create index events_by_place on events (place, sequence)',
  'create index events_due on events (due_at) where due_at is not null',
]);

/** The policy's versions, its lists, and what became of payments. */
const POLICY_TABLES = statements(({ key }) => [
  `create table policies (version ${key}, at bigint not null, actor text not null, source text not null,
    changes text not null, list_revision bigint not null, policy text not null)`,
  `create table list_items (sequence ${key}, list text not null, value text not null, note text, starts_at bigint,
    expires_at bigint, source text not null, payment bigint, actor text not null, at bigint not null, removed bigint)`,
  'create index list_items_by_value on list_items (value)',
  'create index list_items_by_list on list_items (list, sequence)',
  'create index list_items_by_source on list_items (source, list, sequence)',
  'create index list_items_by_removal on list_items (removed) where removed is not null',
  'create index list_items_by_payment on list_items (payment) where payment is not null',
  `create table outcomes (sequence ${key}, payment bigint not null, outcome text not null, known_at bigint not null,
    actor text not null)`,
  'create index outcomes_by_payment on outcomes (payment)',
]);

const MODEL_TABLES = statements(({ key }) => [
  'create table model_files (id text not null, part bigint not null, data text not null, primary key (id, part))',
  `create table model_changes (version ${key}, at bigint not null, actor text not null, change text not null,
    model text not null, method text not null, previous text, forced bigint not null)`,
  `create table shadow_scores (payment ${key}, model text not null, score double precision, action text not null)`,
]);

/** Schema 1 filed an e-mail address only as it was spelled. */
const fileAddresses: MigrationStep = async (store, db) => {
  const { entityColumns = [] } = await readSettings(db);
  const hasCapitals = (body: Body) => entityColumns.some((column) => isChangedByFolding(body[column]));
  for await (const page of allPayments(db)) {
    const unfiled = page.filter(({ body }) => hasCapitals(JSON.parse(body)));
    await store.index.add(db, await filingOfStored(store, db, unfiled, entityColumns));
  }
};

/** What has been added since 0.2.0, in order. A new table also goes in tables.ts. */
export const SCHEMA_2: readonly MigrationStep[] = [
  statements(({ key, clustered }) => [
    'alter table payments rename column answer to decision',
    `create table waiting_labels (sequence ${key}, id text not null, label bigint not null, known_at bigint not null,
      source text not null, actor text not null, note text)`,
    'create index waiting_labels_by_id on waiting_labels (id)',
    `create table erased_entities (removal bigint not null, mark text not null, primary key (removal, mark)) ${clustered}`,
    `create table entity_packs (sequence ${key}, entity text not null, first bigint not null, last bigint not null,
      latest bigint not null, format text not null, events text not null)`,
    'create unique index entity_packs_by_entity on entity_packs (entity, last)',
    'create index entity_packs_by_format on entity_packs (format)',
  ]),
  REVIEW_TABLES,
  POLICY_TABLES,
  MODEL_TABLES,
  noteEarlyHistory,
  wipeSecrets,
  fileAddresses,
];

/** Schema 1 named a history row that had no id after its body, in the order of the model's columns. */
async function noteEarlyHistory(_: unknown, db: Database): Promise<void> {
  const models = await db.selectFrom('models').select('layout').execute();
  if (models.length === 0) return;
  const orders = models.map(({ layout }) =>
    JSON.stringify((JSON.parse(layout) as Schema).columns.map(({ name }) => name)),
  );
  const { first, last } = await db
    .selectFrom('payments')
    .select(({ fn }) => [fn.min('time').as('first'), fn.max('time').as('last')])
    .where('fingerprint', 'is', null)
    .where('id', 'like', 'history-________________%')
    .executeTakeFirstOrThrow();
  const columnOrders = Array.from(new Set(orders), (order): string[] => JSON.parse(order));
  await writeSetting(db, 'earlyHistory', { columnOrders, span: [first, last] });
}
