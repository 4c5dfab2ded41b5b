import type { Kysely } from 'kysely';
import type { Action } from '../../decisions/actions.js';
import type { PaymentOutcome } from '../../features/history/measures.js';

export const ROLES = ['checkout', 'chargebacks', 'analyst', 'monitor', 'admin'] as const;
export const LABEL_SOURCES = ['chargeback', 'verdict', 'undo', 'history'] as const;
export const POLICY_SOURCES = ['start', 'file', 'model', 'edit', 'restore'] as const;
export const ITEM_SOURCES = ['policy', 'api', 'report'] as const;
export const MODEL_CHANGES = ['promoted', 'rolled_back', 'rates_changed', 'shadow_started', 'shadow_stopped'] as const;

export type Role = (typeof ROLES)[number];
export type LabelSource = (typeof LABEL_SOURCES)[number];
export type SqlType = 'bigint' | 'double precision' | 'text';

/** A column's type in SQL. It tells the compiler the type of its values too. */
type Holding<Value> = SqlType & { readonly values?: [Value] };
type RowOf<Columns> = { [Name in keyof Columns]: Columns[Name] extends Holding<infer Value> ? Value : never };

const integer = 'bigint' as Holding<number>;
const real = 'double precision' as Holding<number>;
const text = 'text' as Holding<string>;
const oneOf = <Value extends string>() => 'text' as Holding<Value>;
const orNull = <Value>(column: Holding<Value>) => column as Holding<Value | null>;

const label = {
  /** 1 for fraud, 0 for genuine, and null for a payment that must not be presumed genuine. */
  label: orNull(integer),
  known_at: integer,
  source: oneOf<LabelSource>(),
  actor: text,
  note: orNull(text),
};

/**
 * Every table as it is today, with its key in the first two columns. Payments, labels, outcomes, notes, events and audit
 * entries share one rising `sequence`. Times are milliseconds since 1970.
 */
const TABLES = {
  settings: { name: text, value: text },
  payments: {
    sequence: integer,
    id: text,
    time: integer,
    received_at: integer,
    /** The transaction as JSON, with card numbers sealed. */
    body: text,
    /** A keyed hash of the whole request, which tells a retry from another payment under the same id. */
    fingerprint: orNull(text),
    /** Null, like `fingerprint` and `decision`, for a row of a history file, which was never decided. */
    action: orNull(oneOf<Action>()),
    decision: orNull(text),
  },
  labels: { sequence: integer, payment: integer, ...label },
  /** Labels whose payment has not come yet. `id` is the payment's. */
  waiting_labels: { sequence: integer, id: text, ...label },
  /** What checkout reported of a payment. */
  outcomes: { sequence: integer, payment: integer, outcome: oneOf<PaymentOutcome>(), known_at: integer, actor: text },
  /** One row for each entity that a payment, a label or an outcome concerns. For a payment, `sequence` equals `payment`. */
  entity_events: { entity: text, sequence: integer, payment: integer, time: integer },
  /** See packs.ts. Its `sequence` has a count of its own. */
  entity_packs: {
    sequence: integer,
    entity: text,
    /** The sequences of its first event, and of the end of its stretch. */
    first: integer,
    last: integer,
    /** The latest time of a payment that it concerns. */
    latest: integer,
    format: text,
    events: text,
  },
  /** `label` is the one in force, and null while the alert is open. */
  alerts: {
    payment: integer,
    at_risk: real,
    label: orNull(integer),
    case_id: orNull(integer),
    time: orNull(integer),
    action: orNull(oneOf<Action>()),
    /** Its name as JSON, since PostgreSQL refuses a NUL. */
    rule: orNull(text),
  },
  /** Alerts that belong together, and their totals. `id` is the sequence of the alert that began it. */
  cases: {
    id: integer,
    alerts: integer,
    open: integer,
    frauds: integer,
    at_risk: real,
    first_time: integer,
    last_time: integer,
    claimed_by: orNull(text),
  },
  notes: { sequence: integer, payment: integer, at: integer, actor: text, text },
  /** The outbox. */
  events: {
    sequence: integer,
    id: text,
    /** Its number in the feed, given once it is committed. */
    place: orNull(integer),
    at: integer,
    type: text,
    payment: orNull(integer),
    data: text,
    /** When to try the webhook next. Null if nothing is owed. */
    due_at: orNull(integer),
    attempts: integer,
  },
  policies: {
    version: integer,
    at: integer,
    actor: text,
    source: oneOf<(typeof POLICY_SOURCES)[number]>(),
    /** JSON, like `policy`. */
    changes: text,
    list_revision: integer,
    policy: text,
  },
  /** `sequence` and `removed` are the revisions of the lists that added and removed it, which have a count of their own. */
  list_items: {
    sequence: integer,
    list: text,
    value: text,
    note: orNull(text),
    starts_at: orNull(integer),
    expires_at: orNull(integer),
    source: oneOf<(typeof ITEM_SOURCES)[number]>(),
    /** The one whose report made it. */
    payment: orNull(integer),
    actor: text,
    at: integer,
    removed: orNull(integer),
  },
  /** What is needed to read stored payments without the model file: its columns, roles and label delay. */
  models: { id: text, layout: text, served_at: integer },
  /** A model's file in parts, as base64. */
  model_files: { id: text, part: integer, data: text },
  model_changes: {
    version: integer,
    at: integer,
    actor: text,
    change: oneOf<(typeof MODEL_CHANGES)[number]>(),
    model: text,
    method: text,
    /** The model that it replaced in service. */
    previous: orNull(text),
    /** 1 if the trial was skipped. */
    forced: integer,
  },
  /** What the shadow model made of a payment. A score that is not finite is null, as in a decision's JSON. */
  shadow_scores: { payment: integer, model: text, score: orNull(real), action: oneOf<Action>() },
  /** Each process adds to rows of its own, so that replicas never wait for each other's counts. */
  volumes: { day: integer, writer: text, decisions: integer, alerts: integer, checks: integer },
  /** Keyed hashes of erased payments' ids, so that a history file cannot bring them back. */
  erasures: { id_hash: text },
  /** Tells processes which histories in memory a removal has outdated. A mark is too short to identify anyone. */
  erased_entities: { removal: integer, mark: text },
  tokens: { name: text, hash: text, role: oneOf<Role>(), created_at: integer, revoked_at: orNull(integer) },
  audit: { sequence: integer, at: integer, actor: text, action: text, reference: text },
};

/** The tables that hold customers' data, which an erasure must scrub. Each has a rising `sequence` as its key. */
export const PERSONAL_TABLES = ['payments', 'labels', 'waiting_labels', 'notes', 'list_items', 'entity_packs'] as const;

type Rows = { [Table in keyof typeof TABLES]: RowOf<(typeof TABLES)[Table]> };

export interface Tables extends Omit<Rows, 'alerts'> {
  /** Its case, and what it repeats of its payment for the queue's filters, are filled in later. */
  alerts: Pick<Rows['alerts'], 'payment' | 'at_risk' | 'label'> & Partial<Rows['alerts']>;
}

export const COLUMN_TYPES: { readonly [Table in keyof Tables]: Record<keyof Tables[Table], SqlType> } = TABLES;

export type Database = Kysely<Tables>;

export type PaymentRow = Tables['payments'];
export type LabelRow = Tables['labels'];
export type WaitingLabelRow = Tables['waiting_labels'];
export type OutcomeRow = Tables['outcomes'];
export type EntityEventRow = Tables['entity_events'];
export type PackRow = Tables['entity_packs'];
export type CaseRow = Tables['cases'];
export type EventRow = Tables['events'];
export type PolicyRow = Tables['policies'];
export type ListItemRow = Tables['list_items'];
export type ModelChangeRow = Tables['model_changes'];
