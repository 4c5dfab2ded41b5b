import { setTimeout as sleep } from 'node:timers/promises';
import { type Dialect, type SqliteDatabase, SqliteDialect, SqliteDriver, type SqliteStatement } from 'kysely';
import type Libsql from 'libsql';

export const LOCK_WAIT_MS = 3000;
const MOST_PREPARED = 400;

/** Tries until it succeeds or the time is up, and says which. SQLite's own waiting would hold up the whole process. */
export async function patiently(attempt: () => boolean | Promise<boolean>): Promise<boolean> {
  const deadline = performance.now() + LOCK_WAIT_MS;
  while (!(await attempt())) {
    if (performance.now() > deadline) return false;
    await sleep(1);
  }
  return true;
}

/** Kysely over libsql, with each statement prepared once. */
export function libsqlDialect(database: Libsql.Database): Dialect {
  const config = { database: withPreparedStatements(database) };
  const driver = new SqliteDriver(config);
  driver.beginTransaction = async () => {
    if (!(await patiently(() => takeWriteLock(database)))) throw new Error('another process keeps the store locked');
  };
  const dialect = new SqliteDialect(config);
  dialect.createDriver = () => driver;
  return dialect;
}

/**
 * A transaction that reads first could not wait for the write lock later: it would fail at once. This is never
 * prepared, since libsql leaves a prepared statement running when it finds the file busy, and later reads then go stale.
 */
function takeWriteLock(database: Libsql.Database): boolean {
  try {
    database.exec('begin immediate');
    return true;
  } catch (error) {
    if ((error as { code?: string }).code?.startsWith('SQLITE_BUSY')) return false;
    throw error;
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
      const statement = prepared.get(text) ?? prepare(database, text);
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
