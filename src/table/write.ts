import { createWriteStream } from 'node:fs';
import { basename } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { InputError } from '../core/errors.js';
import type { ColumnType } from '../core/schema.js';
import { type Column, columnNamed, type Table } from '../core/table.js';
import { DAY, dayOf, fromMilliseconds, SECOND } from '../core/time.js';
import { writeParquet } from './formats/parquet-writer.js';

export type Chunks = AsyncIterable<Table> | Iterable<Table>;

/** Levels as they are written, kept for as long as chunks share them. */
type Spellings = WeakMap<readonly string[], (string | undefined)[]>;

const FORMULA_START = /^\s*[=+\-@]|^[\t\r]/;
const SIGNED_NUMBER = /^[+-]\p{Sc}?[\d.,' ]*(?:e[+-]?\d+)? ?\p{Sc}?$/iu;
const ROWS_PER_WRITE = 2048;

/** One line of CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe, and stays text. */
export function csvLine(cells: readonly (string | number)[]): string {
  return `${cells.map(csvCell).join()}\n`;
}

function csvCell(cell: string | number): string {
  if (typeof cell === 'number') return Number.isNaN(cell) ? '' : String(cell);
  const text = FORMULA_START.test(cell) && !SIGNED_NUMBER.test(cell) ? `'${cell}` : cell;
  // Spreadsheets in many countries split at semicolons, which would start a new cell.
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** Writes the columns in `types` as .csv or .jsonl (either with .gz) or .parquet. */
export async function writeTable(path: string, chunks: Chunks, types: readonly ColumnType[]): Promise<void> {
  const [, format, zipped] = /\.(?:(csv|jsonl|ndjson)(\.gz)?|parquet)$/.exec(path.toLowerCase()) ?? unknownFormat(path);
  if (!format) return writeParquet(path, chunks, types);
  const text = lines(chunks, types, format === 'csv');
  const file = createWriteStream(path, { highWaterMark: 2 ** 20 });
  await (zipped ? pipeline(text, createGzip({ level: 3 }), file) : pipeline(text, file));
}

function unknownFormat(path: string): never {
  throw new InputError(
    `The name ${basename(path)} does not say which format to write.`,
    'End it in .csv, .csv.gz, .jsonl or .parquet.',
  );
}

async function* lines(chunks: Chunks, types: readonly ColumnType[], isCsv: boolean): AsyncIterable<string> {
  if (isCsv) yield csvLine(types.map(({ name }) => name));
  const before = types.map(({ name }, index) =>
    isCsv ? (index ? ',' : '') : `${index ? ',' : '{'}${JSON.stringify(name)}:`,
  );
  const end = isCsv ? '\n' : '}\n';
  const spellings: Spellings = new WeakMap();
  for await (const chunk of chunks) {
    const writers = types.map((type) => cellWriter(columnNamed(chunk, type.name), type, isCsv, spellings));
    for (let start = 0; start < chunk.rows; start += ROWS_PER_WRITE) {
      let text = '';
      for (let row = start; row < Math.min(chunk.rows, start + ROWS_PER_WRITE); row++) {
        for (let column = 0; column < writers.length; column++) text += before[column] + writers[column](row);
        text += end;
      }
      yield text;
    }
  }
}

function cellWriter(
  column: Column,
  { unit }: ColumnType,
  isCsv: boolean,
  spellings: Spellings,
): (row: number) => string {
  const missing = isCsv ? '' : 'null';
  if (column.kind === 'text') {
    const { codes, levels } = column;
    const spell = isCsv ? csvCell : JSON.stringify;
    const spelled = spellings.get(levels) ?? new Array(levels.length);
    spellings.set(levels, spelled);
    return (row) => {
      const code = codes[row];
      if (code < 0) return missing;
      spelled[code] ??= spell(levels[code]);
      return spelled[code];
    };
  }
  const { values } = column;
  const quote = isCsv ? '' : '"';
  const iso = isoWriter();
  let spell = (value: number): string => `${value}`;
  if (column.kind === 'time') {
    spell = unit ? (time) => `${fromMilliseconds(time, unit)}` : (time) => quote + iso(time) + quote;
  }
  return (row) => (Number.isNaN(values[row]) ? missing : spell(values[row]));
}

/** Formats each day once, since making a Date costs more than all the rest of a row. */
function isoWriter(): (time: number) => string {
  const days = new Map<number, string>();
  const sixty = Array.from({ length: 60 }, (_, count) => String(count).padStart(2, '0'));
  return (time) => {
    if (time % SECOND !== 0) return String(fromMilliseconds(time, undefined));
    const day = dayOf(time);
    if (!days.has(day)) days.set(day, new Date(day * DAY).toISOString().slice(0, -13));
    const seconds = (time - day * DAY) / SECOND;
    return `${days.get(day)}${sixty[(seconds / 3600) | 0]}:${sixty[((seconds / 60) | 0) % 60]}:${sixty[seconds % 60]}Z`;
  };
}
