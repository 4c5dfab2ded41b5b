import { CompiledQuery } from 'kysely';
import type { ColumnType } from '../../core/schema.js';
import type { Engine } from './engines/engine.js';
import type { Database } from './tables.js';

export interface StoreSettings {
  readonly version?: number;
  /** Tells whether a key is the store's own, and reveals nothing of it. */
  readonly keyCheck?: string;
  /** The entity columns under which new events are filed. */
  readonly entityColumns?: readonly string[];
  /** Those of them under which every older event has been filed too. */
  readonly filedColumns?: readonly string[];
  /** The busy entities of these columns have been packed, as far as the payments up to this sequence showed them. */
  readonly packed?: { readonly columns: readonly string[]; readonly sequence: number };
  /** What each computed column of the stored payments means, by its name. */
  readonly computedColumns?: Readonly<Record<string, string>>;
  /** Rises when entities' pasts are changed, which tells every process to look in `erased_entities`. */
  readonly removals?: number;
  /** The latest version of the policy. */
  readonly policyVersion?: number;
  /** How many changes the lists have had, and the last that deleted items outright. */
  readonly listRevision?: number;
  readonly listsErasedAt?: number;
  /** The column whose value a reported fraud puts among the reported cards. */
  readonly cardColumn?: string;
  /** The id of the model that every process is to serve. */
  readonly model?: string;
  /** The model that scores the payments after a sequence, and decides none. */
  readonly shadow?: { readonly model: string; readonly after: number } | null;
  /** Which process does that scoring, and until when on the wall clock. */
  readonly shadowLease?: { readonly holder: string; readonly until: number } | null;
  /** The ids of the files that `serve` was given, the latest first. The same file changes nothing a second time. */
  readonly modelFiles?: readonly string[];
  readonly shadowFile?: string;
  /** Spares decisions a look-up until a label has had to wait. */
  readonly hasWaitingLabels?: boolean;
  /** Earlier payments have been pruned, so a history file does not bring them back. */
  readonly prunedBefore?: number;
  /** The columns that identify a row of a history file that has no id. They stay, whatever later models read. */
  readonly historyIdColumns?: readonly ColumnType[];
  /** What is known of the rows with no id that were stored under schema 1, whose ids depended on the model. */
  readonly earlyHistory?: { readonly columnOrders: readonly string[][]; readonly span: readonly (number | null)[] };
  /** Whether schema 1 sealed any card, which it did by the spelling. */
  readonly hasSpelledSeals?: boolean;
  /** The sums over all cases, so that the queue's counts need no pass over the alerts. */
  readonly alertTotals?: { readonly alerts: number; readonly open: number; readonly frauds: number };
  /** The place of the latest event in the feed. */
  readonly lastEvent?: number;
  /** Once any process has been given a webhook, every later event is owed to it. */
  readonly hasWebhook?: boolean;
  /** The time of the alert at which the latest burst was noticed. */
  readonly lastBurst?: number;
  /** Set by a migration step that wipes data, until the old bytes have left the files too. */
  readonly mustScrub?: boolean;
}

export interface StoreState extends StoreSettings {
  /** Changes when the log may have gone back: at a failover, a restart of the server or a restore. */
  readonly incarnation?: string;
}

/** They come as one JSON text, since every commit reads them, and either driver is slow over each row. */
const asJson = (rows: string) =>
  CompiledQuery.raw(
    `select '{' || coalesce(string_agg('"' || name || '":' || value, ','), '') || '}' as json from (${rows}) as named`,
  );
const ROWS = 'select name, value from settings';
const ALL_SETTINGS = asJson(ROWS);
const STATES: Record<Engine['kind'], CompiledQuery> = {
  sqlite: ALL_SETTINGS,
  postgres: asJson(`${ROWS} union all select 'incarnation',
    to_json(extract(epoch from pg_postmaster_start_time()) || ' ' || 'settings'::regclass::oid)::text`),
};

export const readSettings = (db: Database): Promise<StoreSettings> => readNamed(db, ALL_SETTINGS);

export const readState = ({ kind }: Pick<Engine, 'kind'>, db: Database): Promise<StoreState> =>
  readNamed(db, STATES[kind]);

async function readNamed(db: Database, query: CompiledQuery) {
  return JSON.parse((await db.executeQuery<{ json: string }>(query)).rows[0].json);
}

export async function writeSetting<Name extends keyof StoreSettings>(
  db: Database,
  name: Name,
  setting: StoreSettings[Name],
): Promise<void> {
  const value = JSON.stringify(setting);
  await db
    .insertInto('settings')
    .values({ name, value })
    .onConflict((conflict) => conflict.column('name').doUpdateSet({ value }))
    .execute();
}
