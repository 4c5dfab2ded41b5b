import type { DuckDBConnection, DuckDBDataChunk } from '@duckdb/node-api';

import type { Block, Part, Warn } from '../block.js';
import { checkColumnCount } from '../limits.js';
import { tidyNames } from '../names.js';
import { unreadable } from './bytes.js';
import { openDatabase, sqlName, sqlPath } from './duckdb.js';
import { type Value, type ValueColumn, valueBlock } from './values.js';

interface Field {
  readonly name: string;
  readonly kind: 'number' | 'time' | 'text';
}

const NUMBER_TYPE = /^(?:U?(?:TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)|FLOAT|DOUBLE|DECIMAL\([\d,]+\))$/;
const LONG_WHOLE_TYPE = /^(?:U?(?:BIGINT|HUGEINT)|DECIMAL\(\d+,0\))$/;
const TIME_TYPE = /^(?:DATE|TIMESTAMP[A-Z_ ]*)$/;
/** DuckDB's own column, which a column of the file with that name would hide. */
const ROW_NUMBER = 'file_row_number';

export async function openParquet(path: string, title: string, warn: Warn): Promise<Part> {
  // Brackets keep DuckDB from reading tx[1].parquet as a pattern, and a folder named label=9 must not become a column.
  const from = `read_parquet(${sqlPath(path).replace(/[*?[]/g, '[$&]')}, hive_partitioning = false)`;
  const { connection, close } = await openDatabase();
  const { fields, rows } = await describe(connection, from, title)
    .catch((error) => {
      throw unreadable(title, error);
    })
    .finally(close);

  async function* blocks(wanted: readonly number[] = [...fields.keys()], rest = ''): AsyncIterable<Block> {
    const selected = wanted.map((column) => selection(fields[column]));
    let rowsBefore = 0;
    for await (const chunk of query(`SELECT ${[...selected, 'NULL'].join()} FROM ${from} ${rest}`, title)) {
      const { rowCount } = chunk;
      const fetch = (column: number): ValueColumn =>
        wanted.includes(column)
          ? columnOf(chunk, wanted.indexOf(column), fields[column])
          : { values: new Float64Array(rowCount).fill(Number.NaN) };
      yield valueBlock(rowCount, fetch, (row) => `${title}, row ${rowsBefore + row + 1}`);
      rowsBefore += rowCount;
    }
  }
  const names = fields.map(({ name }) => name);
  const pick = (picked: readonly number[]): AsyncIterable<Block> =>
    blocks(
      undefined,
      `WHERE ${ROW_NUMBER} IN (SELECT unnest(string_split('${picked.join()}', ','))::BIGINT) ORDER BY ${ROW_NUMBER}`,
    );
  const canPick = !names.some((name) => name.toLowerCase() === ROW_NUMBER);
  return { title, names: tidyNames(names, title, warn), expectedRows: rows, blocks, pick: canPick ? pick : undefined };
}

async function describe(
  connection: DuckDBConnection,
  from: string,
  title: string,
): Promise<{ fields: Field[]; rows: number }> {
  const described = (await connection.runAndReadAll(`DESCRIBE FROM ${from}`)).getRows();
  checkColumnCount(described.length, title);
  const columns = described.map(([name, type]) => ({ name: String(name), type: String(type) }));
  // Whole numbers past 2^53 would be rounded as float64, so a column with any comes as text.
  const tests = columns.map(({ name, type }) =>
    LONG_WHOLE_TYPE.test(type) ? `max(${sqlName(name)}) > 9e15 OR min(${sqlName(name)}) < -9e15` : 'false',
  );
  const [[rows, ...areLong]] = (
    await connection.runAndReadAll(`SELECT count(*), ${tests.join()} FROM ${from}`)
  ).getRows();
  const fields = columns.map(({ name, type }, index): Field => {
    if (TIME_TYPE.test(type)) return { name, kind: 'time' };
    return { name, kind: NUMBER_TYPE.test(type) && !areLong[index] ? 'number' : 'text' };
  });
  return { fields, rows: Number(rows) };
}

function selection({ name, kind }: Field): string {
  if (kind === 'text') return `${sqlName(name)}::VARCHAR`;
  const value = kind === 'time' ? `epoch_ms(${sqlName(name)})` : sqlName(name);
  return `coalesce(${value}::DOUBLE, 'NaN'::DOUBLE)`;
}

async function* query(sql: string, title: string): AsyncIterable<DuckDBDataChunk> {
  const database = await openDatabase();
  try {
    const result = await database.connection.stream(sql);
    try {
      yield* result;
    } finally {
      result.closeSync();
    }
  } catch (error) {
    throw unreadable(title, error);
  } finally {
    database.close();
  }
}

function columnOf(chunk: DuckDBDataChunk, column: number, { kind }: Field): ValueColumn {
  if (kind === 'text') return { values: chunk.getColumnValues(column).map((value) => (value ?? Number.NaN) as Value) };
  const vector = chunk.getColumnVector(column);
  const values = new Float64Array(chunk.rowCount);
  for (let row = 0; row < values.length; row++) values[row] = vector.getItem(row) as number;
  return { values, isTime: kind === 'time' };
}
