import { chmodSync, closeSync, existsSync, mkdirSync, openSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { CompiledQuery, Kysely, type SqliteDatabase, SqliteDialect, type SqliteStatement, sql } from 'kysely';
import Libsql from 'libsql';
import { InputError } from '../../core/errors.js';
import { BUFFER_TABLES, BufferedIndex, ELEMENTS } from './buffered-index.js';
import type { Engine } from './engine.js';
import type { Tables } from './tables.js';

const OWNER_ONLY = 0o600;
const BUSY_WAIT_MS = 3000;
const MOST_PREPARED = 200;
const LAST_SEQUENCE = CompiledQuery.raw(`select max(
  coalesce((select max(sequence) from payments), 0),
  coalesce((select max(sequence) from labels), 0),
  coalesce((select max(sequence) from audit), 0)) as last`);

export function openSqlite(path: string, mayCreate: boolean): Engine {
  if (!mayCreate && !existsSync(path)) {
    throw new InputError(`There is no store at ${path}.`, 'Give --db the file that `fraudlens serve` uses.');
  }
  const db = new Kysely<Tables>({ dialect: new SqliteDialect({ database: withPreparedStatements(connect(path)) }) });
  const checkpoint = async (): Promise<void> => void (await sql`pragma wal_checkpoint(truncate)`.execute(db));
  return {
    kind: 'sqlite',
    shown: path,
    db,
    elements: ELEMENTS,
    index: new BufferedIndex(),
    // Every transaction begins by taking the file's one write lock.
    lock: async () => {},
    async reserve(transaction, count) {
      const [{ last }] = (await transaction.executeQuery<{ last: number }>(LAST_SEQUENCE)).rows;
      return Array.from({ length: count }, (_, index) => last + 1 + index);
    },
    // Deleting zeroes a row, but not the copies that it left when it moved between pages. Only a rewrite does.
    async scrub() {
      await sql`vacuum`.execute(db);
      await checkpoint();
    },
    // On a full disk the write-ahead log just stays, and the next start reads it.
    close: () =>
      checkpoint()
        .catch(() => {})
        .then(() => db.destroy()),
  };
}

function connect(path: string): Libsql.Database {
  try {
    mkdirSync(dirname(path), { recursive: true });
    // SQLite gives its side files the mode of this one. Closing a file drops its locks, so only a new one is opened.
    if (!existsSync(path)) closeSync(openSync(path, 'a', OWNER_ONLY));
    const database = new Libsql(resolve(path));
    database.exec(`pragma busy_timeout = ${BUSY_WAIT_MS}`);
    const tables = database.prepare("select name from sqlite_master where type = 'table'").pluck().all();
    if (tables.length > 0 && !tables.includes('filed_events')) throw new Error('it is the database of another program');
    for (const file of [path, `${path}-wal`, `${path}-shm`].filter(existsSync)) chmodSync(file, OWNER_ONLY);
    database.exec(`pragma journal_mode = wal; pragma synchronous = full; pragma fullfsync = on;
      pragma secure_delete = on; pragma temp_store = file; pragma cache_size = -65536; pragma wal_autocheckpoint = 4000`);
    database.exec(BUFFER_TABLES);
    return database;
  } catch (error) {
    throw new InputError(`Cannot use ${path} as a store: ${(error as Error).message}.`, 'Choose another --db.');
  }
}

function withPreparedStatements(database: Libsql.Database): SqliteDatabase {
  const prepared = new Map<string, SqliteStatement>();
  return {
    close: () => database.close(),
    get inTransaction() {
      return database.inTransaction;
    },
    prepare(text) {
      if (prepared.size > MOST_PREPARED) prepared.clear();
      // A transaction that reads first could not wait for the write lock later: it would fail at once.
      const statement = prepared.get(text) ?? prepare(database, text === 'begin' ? 'begin immediate' : text);
      prepared.set(text, statement);
      return statement;
    },
  };
}

function prepare(database: Libsql.Database, text: string): SqliteStatement {
  const statement = database.prepare(text);
  return {
    reader: statement.reader,
    all: (parameters) => statement.all(parameters),
    run: (parameters) => statement.run(parameters),
    iterate: (parameters) => statement.iterate(parameters),
  };
}
