import type { DuckDBDataChunk } from '@duckdb/node-api';
import { sum } from '../../core/arrays.js';
import type { Block, InputPart, Warn } from '../block.js';
import { tidyNames } from '../names.js';
import { unreadable } from './bytes.js';
import { connectReader, sqlPath } from './duckdb.js';
import { describe, type Field } from './parquet-fields.js';
import { type CellValue, type ValueColumn, valueBlock } from './values.js';

/** A whole answer is decoded on every core, which a streamed one is not, so a file is asked for in stretches. */
const QUERY_CELLS = 5_000_000;
const FIRST_LOOK_ROWS = 16_384;
const CHUNKS_A_BLOCK = 8;
/** DuckDB's own column, which a column of the file with that name would hide. */
const ROW_NUMBER = 'file_row_number';

export async function openParquet(path: string, title: string, warn: Warn): Promise<InputPart> {
  // Brackets keep DuckDB from reading tx[1].parquet as a pattern, and a folder named label=9 must not become a column.
  const from = `read_parquet(${sqlPath(path).replace(/[*?[]/g, '[$&]')}, hive_partitioning = false)`;
  const connection = await connectReader();
  const { fields, rows } = await describe(connection, from, title)
    .catch((error) => {
      throw unreadable(title, error);
    })
    .finally(() => connection.closeSync());

  async function* select(columns: readonly number[], filters: readonly string[], first?: number): AsyncIterable<Block> {
    const selected = [...columns.map((column) => fields[column].sql), 'NULL'].join();
    const queries = filters.map((filter) => `SELECT ${selected} FROM ${from} ${filter}`);
    let rowsBefore = first ?? 0;
    let room: Float64Array[] = [];
    for await (const chunks of answers(queries, title)) {
      const count = sum(chunks.map(({ rowCount }) => rowCount));
      if (!(room[0]?.length >= count)) room = columns.map(() => new Float64Array(count));
      const fetch = (column: number): ValueColumn =>
        columns.includes(column)
          ? columnOf(chunks, room[columns.indexOf(column)].subarray(0, count), columns.indexOf(column), fields[column])
          : { values: new Float64Array(count).fill(Number.NaN) };
      const block = valueBlock(count, fetch, (row) => `${title}, row ${rowsBefore + row + 1}`);
      yield first === undefined ? block : { ...block, mark: { row: rowsBefore } };
      rowsBefore += count;
    }
  }
  const names = fields.map(({ name }) => name);
  const all = [...fields.keys()];
  const isNumbered = !names.some((name) => name.toLowerCase() === ROW_NUMBER);
  const stretch = (from: number, until: number): string =>
    isNumbered ? `WHERE ${ROW_NUMBER} >= ${from} AND ${ROW_NUMBER} < ${until}` : `LIMIT ${until - from} OFFSET ${from}`;
  const blocks: InputPart['blocks'] = (wanted, { row: first } = { row: 0 }, mostRows = Infinity) => {
    const step = wanted ? Math.ceil(QUERY_CELLS / (wanted.length + 1)) : FIRST_LOOK_ROWS;
    const end = Math.min(rows, first + mostRows);
    const filters = Array.from({ length: Math.ceil((end - first) / step) }, (_, at) =>
      stretch(first + at * step, Math.min(end, first + (at + 1) * step)),
    );
    return select(wanted ?? all, filters, first);
  };
  const pick = (picked: readonly number[]): AsyncIterable<Block> => {
    const listed = `${ROW_NUMBER} IN (SELECT unnest(string_split('${picked.join()}', ','))::BIGINT)`;
    return select(all, [`${stretch(picked[0], picked[picked.length - 1] + 1)} AND ${listed} ORDER BY ${ROW_NUMBER}`]);
  };
  return {
    title,
    names: tidyNames(names, title, warn),
    expectedRows: rows,
    unzoned: all.filter((column) => fields[column].isUnzoned),
    blocks,
    pick: isNumbered ? pick : undefined,
  };
}

/** The rows of each query in turn, a few chunks at a time. From an answer's second block on, the next is being decoded. */
async function* answers(queries: readonly string[], title: string): AsyncIterable<DuckDBDataChunk[]> {
  const connection = await connectReader();
  const ask = (query: string) => connection.run(query).catch((error) => unreadable(title, error));
  let next: ReturnType<typeof ask> | undefined;
  try {
    for (const [at, query] of queries.entries()) {
      const result = await (next ?? ask(query));
      next = undefined;
      if (result instanceof Error) throw result;
      try {
        for (let first = 0; first < result.chunkCount; first += CHUNKS_A_BLOCK) {
          if (first > 0 && at + 1 < queries.length) next ??= ask(queries[at + 1]);
          const length = Math.min(CHUNKS_A_BLOCK, result.chunkCount - first);
          yield Array.from({ length }, (_, chunk) => result.getChunk(first + chunk));
        }
      } finally {
        result.closeSync();
      }
    }
  } finally {
    const unread = await next;
    if (!(unread instanceof Error)) unread?.closeSync();
    connection.closeSync();
  }
}

/** Numbers go into `values`, which every block uses again: fresh arrays would keep the garbage collector busy. */
function columnOf(
  chunks: readonly DuckDBDataChunk[],
  values: Float64Array,
  column: number,
  { kind }: Field,
): ValueColumn {
  if (kind === 'text') {
    return {
      values: chunks
        .flatMap((chunk) => chunk.getColumnValues(column))
        .map((value) => (value ?? Number.NaN) as CellValue),
    };
  }
  let filled = 0;
  for (const chunk of chunks) {
    const vector = chunk.getColumnVector(column);
    const count = vector.itemCount;
    for (let row = 0; row < count; row++) values[filled + row] = vector.getItem(row) as number;
    filled += count;
  }
  return { values, isTime: kind === 'time' };
}
