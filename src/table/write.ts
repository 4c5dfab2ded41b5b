import { createWriteStream } from 'node:fs';
import { basename } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { InputError } from '../core/errors.js';
import type { Run } from '../core/run.js';
import type { ColumnType } from '../core/schema.js';
import type { Table } from '../core/table.js';
import { writeParquet } from './formats/parquet-writer.js';
import { csvLine, linesOf, type Syntax } from './lines.js';

export type Chunks<Chunk = Table> = AsyncIterable<Chunk> | Iterable<Chunk>;

/** Rows as their file takes them: lines of text, or for Parquet the table itself. */
export type Rendered = Uint8Array | Table;

/** Writes the columns in `types` as .csv or .jsonl (either with .gz) or .parquet. */
export function writeTable(path: string, chunks: Chunks, types: readonly ColumnType[]): Promise<void> {
  async function* rendered(): AsyncIterable<Rendered> {
    for await (const chunk of chunks) yield* renderRows(path, chunk, types);
  }
  return writeRendered(path, rendered(), types);
}

/** The slow half of `writeTable`, which another process can do. Only the ending of `name` counts. */
export function renderRows(name: string, table: Table, types: readonly ColumnType[], run?: Run): Chunks<Rendered> {
  const { syntax } = formatOf(name);
  return syntax ? linesOf(table, types, syntax, run) : [table];
}

export async function writeRendered(path: string, rows: Chunks<Rendered>, types: readonly ColumnType[]): Promise<void> {
  const { syntax, isZipped } = formatOf(path);
  if (!syntax) return writeParquet(path, rows as Chunks, types);
  async function* text(): AsyncIterable<string | Rendered> {
    if (syntax === 'csv') yield csvLine(types.map(({ name }) => name));
    yield* rows;
  }
  const file = createWriteStream(path, { highWaterMark: 2 ** 22 });
  await (isZipped ? pipeline(text(), createGzip({ level: 3 }), file) : pipeline(text(), file));
}

function formatOf(path: string): { syntax: Syntax | undefined; isZipped: boolean } {
  const ending = /\.(?:(csv|jsonl|ndjson)(\.gz)?|parquet)$/.exec(path.toLowerCase());
  if (!ending) {
    throw new InputError(
      `The name ${basename(path)} does not say which format to write.`,
      'End it in .csv, .csv.gz, .jsonl or .parquet.',
    );
  }
  const [, text, zipped] = ending;
  return { syntax: text ? (text === 'csv' ? 'csv' : 'json') : undefined, isZipped: Boolean(zipped) };
}
