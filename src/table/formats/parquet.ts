import type { DuckDBConnection, DuckDBDataChunk } from '@duckdb/node-api';
import { InputError } from '../../core/errors.js';
import type { Part, Warn } from '../block.js';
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
const LATEST_TIME = 8.64e15;

export async function openParquet(path: string, title: string, warn: Warn): Promise<Part> {
  // Brackets keep DuckDB from reading tx[1].parquet as a pattern, and a folder named label=9 must not become a column.
  const from = `read_parquet(${sqlPath(path).replace(/[*?[]/g, '[$&]')}, hive_partitioning = false)`;
  const database = await openDatabase();
  try {
    const { fields, rows } = await describe(database.connection, from, title);
    return {
      title,
      names: tidyNames(
        fields.map(({ name }) => name),
        title,
        warn,
      ),
      expectedRows: rows,
      async *blocks() {
        let rowsBefore = 0;
        for await (const chunk of query(`SELECT ${fields.map(selection).join()} FROM ${from}`, title)) {
          const place = (row: number): string => `${title}, row ${rowsBefore + row + 1}`;
          yield valueBlock(chunk.rowCount, (column) => columnOf(chunk, column, fields[column]), place);
          rowsBefore += chunk.rowCount;
        }
      },
    };
  } catch (error) {
    throw error instanceof InputError ? error : unreadable(title, error);
  } finally {
    database.close();
  }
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
  if (kind === 'number') return { values };
  return { values: values.map((time) => (Math.abs(time) > LATEST_TIME ? Number.NaN : time)), isTime: true };
}
