import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { DuckDBConnection } from '@duckdb/node-api';
import { threadCount } from '../../compute/parallel.js';

export interface Database {
  readonly connection: DuckDBConnection;
  close(): void;
}

/** A private in-memory DuckDB that downloads nothing. Its import takes a while, so only Parquet pays for it. */
export async function openDatabase(): Promise<Database> {
  const { DuckDBInstance } = await import('@duckdb/node-api');
  const instance = await DuckDBInstance.create(':memory:', {
    autoinstall_known_extensions: 'false',
    autoload_known_extensions: 'false',
    temp_directory: join(tmpdir(), `fraudlens-${crypto.randomUUID()}`),
    memory_limit: '1GiB',
    threads: String(threadCount()),
  });
  const connection = await instance.connect();
  await connection.run("SET TimeZone = 'UTC'; SET enable_external_file_cache = false");
  return {
    connection,
    close() {
      connection.closeSync();
      instance.closeSync();
    },
  };
}

export function sqlName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** An absolute path cannot be taken for a URL. */
export function sqlPath(path: string): string {
  return `'${resolve(path).replaceAll("'", "''")}'`;
}
