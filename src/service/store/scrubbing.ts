import { closeSync, openSync, readSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import Libsql from 'libsql';
import type { Database } from './tables.js';

// The layouts of pages and of the write-ahead log are those of https://sqlite.org/fileformat2.html.
/** By a page's first byte: the interior pages of indexes and tables, then their leaves. */
const TREE_HEADER_BYTES: Readonly<Record<number, number>> = { 2: 12, 5: 12, 10: 8, 13: 8 };
/** Other pages start with a page number. Below this one, its first byte cannot be taken for one of those. */
const FIRST_AMBIGUOUS_PAGE = 2 ** 25;
const LOG_HEADER_BYTES = 32;
const FRAME_HEADER_BYTES = 24;
const PAGES_A_COMMIT = 256;

/**
 * `secure_delete` zeroes a deleted row, but not the copies that it left in pages' unused middles when it moved between
 * them. This zeroes those too, in short transactions. `vacuum` would do it in one, which keeps every decision waiting.
 */
export async function zeroUnusedSpace(db: Database, path: string): Promise<void> {
  const { rows } = await sql<{ page_count: number; auto_vacuum: number }>`select page_count, auto_vacuum
    from pragma_page_count, pragma_auto_vacuum`.execute(db);
  // Auto-vacuum, which we never turn on, adds pages that could be mistaken too.
  if (rows[0].auto_vacuum || rows[0].page_count >= FIRST_AMBIGUOUS_PAGE / 2) {
    await sql`vacuum`.execute(db);
    return;
  }
  const log = new LogFollower(path);
  try {
    // A split can give a page that is still to come the number of one that is done, so those written since are redone.
    for (let first = 1, isDone = false; !isDone; first += PAGES_A_COMMIT) {
      await db.transaction().execute(async (transaction) => {
        const next = Array.from({ length: PAGES_A_COMMIT }, (_, at) => first + at);
        const last = await zeroIn(transaction, [...log.pagesWritten().filter((page) => page < first), ...next]);
        isDone = last < first;
      });
      // Long enough for another process to get the lock.
      await sleep(2);
    }
  } finally {
    log.close();
  }
}

/** Returns the highest of these pages that exists. */
async function zeroIn(transaction: Database, pages: readonly number[]): Promise<number> {
  const { rows } = await sql<{ pgno: number; data: ArrayBuffer }>`select pgno, data from sqlite_dbpage
    where pgno in (select value from json_each(${JSON.stringify(pages)}))`.execute(transaction);
  for (const { pgno, data } of rows) {
    const page = Buffer.from(data);
    const unused = unusedPartOf(page);
    if (unused.equals(Buffer.alloc(unused.length))) continue;
    unused.fill(0);
    await sql`update sqlite_dbpage set data = ${page} where pgno = ${pgno}`.execute(transaction);
  }
  return rows.reduce((last, { pgno }) => Math.max(last, pgno), 0);
}

/** What lies between a tree page's cell pointers and its cells. */
function unusedPartOf(page: Buffer): Buffer {
  const header = TREE_HEADER_BYTES[page[0]];
  if (header === undefined) return page.subarray(0, 0);
  return page.subarray(header + 2 * page.readUInt16BE(3), page.readUInt16BE(5) || page.length);
}

/** Follows the write-ahead log, to tell which pages any process has written. */
class LogFollower {
  private readonly file: number;
  /** While it reads, SQLite cannot start the log again over frames that are still to come. */
  private readonly reader: Libsql.Database;
  private salt: bigint | undefined;
  private offset = LOG_HEADER_BYTES;

  constructor(path: string) {
    this.file = openSync(`${path}-wal`, 'r');
    this.reader = new Libsql(path);
    this.reader.exec('begin');
  }

  /** Those since the last call. Call it with the write lock. */
  pagesWritten(): number[] {
    this.reader.exec('commit; begin; select count(*) from settings');
    const header = Buffer.alloc(LOG_HEADER_BYTES);
    readSync(this.file, header, 0, LOG_HEADER_BYTES, 0);
    const [frameBytes, salt] = [FRAME_HEADER_BYTES + header.readUInt32BE(8), header.readBigUInt64BE(16)];
    if (salt !== this.salt) [this.salt, this.offset] = [salt, LOG_HEADER_BYTES];
    const pages: number[] = [];
    for (let at = this.offset; readSync(this.file, header, 0, FRAME_HEADER_BYTES, at) > 0; at += frameBytes) {
      if (header.readBigUInt64BE(8) !== salt) break;
      pages.push(header.readUInt32BE(0));
      // Frames after the last commit were rolled back, and will be written over.
      if (header.readUInt32BE(4) > 0) this.offset = at + frameBytes;
    }
    return pages;
  }

  close(): void {
    this.reader.close();
    closeSync(this.file);
  }
}
