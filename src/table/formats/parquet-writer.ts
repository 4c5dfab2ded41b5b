import type { ColumnType } from '../../core/schema.js';
import { columnNamed, type Table } from '../../core/table.js';
import { TIME_UNITS } from '../../core/time.js';
import { openDatabase, sqlName, sqlPath } from './duckdb.js';

const VECTOR_ROWS = 2048;

/** Gathers the rows in DuckDB, which spills them to disk past its memory limit, and writes them in order. */
export async function writeParquet(
  path: string,
  chunks: AsyncIterable<Table> | Iterable<Table>,
  types: readonly ColumnType[],
): Promise<void> {
  const { DOUBLE, VARCHAR, DuckDBDataChunk } = await import('@duckdb/node-api');
  const database = await openDatabase();
  const connection = await database.connect();
  try {
    const stored = types.map(({ kind }) => (kind === 'text' ? VARCHAR : DOUBLE));
    await connection.run(`CREATE TABLE rows (${stored.map((type, index) => `c${index} ${type}`).join()})`);
    const appender = await connection.createAppender('rows');
    const vectors = DuckDBDataChunk.create(stored);
    for await (const chunk of chunks) {
      const columns = types.map(({ name }) => columnNamed(chunk, name));
      for (let start = 0; start < chunk.rows; start += VECTOR_ROWS) {
        const rows = Math.min(VECTOR_ROWS, chunk.rows - start);
        vectors.reset();
        vectors.rowCount = rows;
        for (const [index, column] of columns.entries()) {
          const vector = vectors.getColumnVector(index) as {
            setItem(row: number, value: string | number | null): void;
            flush(): void;
          };
          for (let row = 0; row < rows; row++) {
            vector.setItem(
              row,
              column.kind === 'text' ? (column.levels[column.codes[start + row]] ?? null) : column.values[start + row],
            );
          }
          vector.flush();
        }
        appender.appendDataChunk(vectors);
      }
    }
    appender.closeSync();
    const selection = types.map((type, index) => `${typed(`c${index}`, type)} AS ${sqlName(type.name)}`);
    await connection.run(`COPY (SELECT ${selection.join()} FROM rows) TO ${sqlPath(path)} (FORMAT parquet)`);
  } finally {
    connection.closeSync();
    database.closeSync();
  }
}

function typed(column: string, { kind, unit }: ColumnType): string {
  if (kind === 'text') return column;
  const value = `nullif(${column}, 'NaN'::DOUBLE)`;
  if (kind === 'label') return `${value}::TINYINT`;
  if (kind === 'number') return value;
  return unit ? `${value} / ${TIME_UNITS[unit]}` : `epoch_ms(${value}::BIGINT)`;
}
