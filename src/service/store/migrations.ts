import { sql } from 'kysely';
import { InputError } from '../../core/errors.js';
import type { Engine } from './engine.js';
import { readSettings, writeSetting } from './settings.js';
import type { Database } from './tables.js';

/** Each step takes a store one version on. A released step never changes: add another. */
const STEPS: readonly ((kind: Engine['kind']) => readonly string[])[] = [firstTables];

function firstTables(kind: Engine['kind']): string[] {
  // SQLite stores rows in the order of a key that is spelt "integer", or of any key in a table without rowid.
  const key = kind === 'sqlite' ? 'integer primary key' : 'bigint primary key';
  const clustered = kind === 'sqlite' ? 'without rowid' : '';
  const event = 'entity text not null, sequence bigint not null, payment bigint not null, time bigint not null';
  const refusal = "'The audit log is append-only'";
  return [
    'create table models (id text primary key, layout text not null, served_at bigint not null)',
    `create table payments (sequence ${key}, id text not null unique, time bigint not null,
      received_at bigint not null, body text not null, fingerprint text, action text, answer text)`,
    `create table labels (sequence ${key}, payment bigint not null, label bigint, known_at bigint not null,
      source text not null, actor text not null, note text)`,
    'create index labels_by_payment on labels (payment)',
    `create table alerts (payment ${key}, at_risk double precision not null, label bigint)`,
    'create index alerts_by_risk on alerts (label, at_risk desc, payment)',
    `create table volumes (day bigint not null, writer text not null, decisions bigint not null,
      alerts bigint not null, checks bigint not null, primary key (day, writer)) ${clustered}`,
    'create table erasures (id_hash text primary key)',
    `create table tokens (name text primary key, hash text not null unique, role text not null,
      created_at bigint not null, revoked_at bigint)`,
    `create table audit (sequence ${key}, at bigint not null, actor text not null, action text not null,
      reference text not null)`,
    ...(kind === 'sqlite'
      ? [
          `create table filed_events (${event}, primary key (entity, sequence)) without rowid`,
          `create table fresh_events (position integer primary key autoincrement, ${event})`,
          ...['update', 'delete'].map(
            (change) =>
              `create trigger audit_${change} before ${change} on audit begin select raise(abort, ${refusal}); end`,
          ),
        ]
      : [
          `create table entity_events (${event}, primary key (entity, sequence))`,
          'create sequence sequences',
          `create function refuse() returns trigger language plpgsql as $$ begin raise exception ${refusal}; end $$`,
          'create trigger audit_change before update or delete or truncate on audit execute function refuse()',
        ]),
  ];
}

/** Brings a new or older store up to date in one transaction, which replicas that start together take in turn. */
export async function migrate(engine: Engine, steps = STEPS): Promise<void> {
  await engine.db.transaction().execute(async (transaction) => {
    await engine.lock(transaction, 'all');
    if (engine.kind === 'postgres') await makeSchema(transaction, engine.shown);
    await sql`create table if not exists settings (name text primary key, value text not null)`.execute(transaction);
    const { version = 0 } = await readSettings(transaction);
    if (version > steps.length) {
      throw new InputError(`${engine.shown} was written by a newer fraudlens.`, 'Upgrade fraudlens to open it.');
    }
    for (const statement of steps.slice(version).flatMap((step) => step(engine.kind))) {
      await sql.raw(statement).execute(transaction);
    }
    if (version < steps.length) await writeSetting(transaction, 'version', steps.length);
  });
}

async function makeSchema(transaction: Database, shown: string): Promise<void> {
  const { rows } = await sql<{ schema: unknown; store: unknown; encoding: string }>`select
    to_regnamespace('fraudlens') as schema, to_regclass('settings') as store,
    current_setting('server_encoding') as encoding`.execute(transaction);
  const [{ schema, store, encoding }] = rows;
  // One name that the encoding lacks would fail every request of its commit. SQL_ASCII stores any bytes.
  if (!store && !['UTF8', 'SQL_ASCII'].includes(encoding)) {
    throw new InputError(`${shown} holds only ${encoding} text.`, "Create the database with: encoding 'UTF8'");
  }
  // "if not exists" would still need the right to create, which the owner of a ready-made schema may lack.
  if (!schema) await sql`create schema fraudlens`.execute(transaction);
}
