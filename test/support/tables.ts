import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withSource } from '../../src/table/source.js';
import { scratchFolder } from './scratch.js';

export function fileOf(contents, name = 'input.csv') {
  const path = join(scratchFolder(), name);
  writeFileSync(path, contents);
  return path;
}

/** A table as plain arrays under its columns' names, with null for a missing value. */
export function plain(table) {
  const cellsOf = (column) =>
    column.kind === 'text'
      ? Array.from(column.codes, (code: number) => column.levels[code] ?? null)
      : Array.from(column.values, (value) => (Number.isNaN(value) ? null : value));
  return Object.fromEntries(table.columns.map((column) => [column.name, cellsOf(column)]));
}

/** Loads an input, with read options and role options together. */
export function loaded(input, options = {}) {
  return withSource(input, options, {}, async (source) => {
    const { table, schema } = await source.load(options);
    return { columns: plain(table), types: schema.columns, roles: schema.roles, warnings: source.warnings };
  });
}

export const loadedText = (contents, options = {}) => loaded(fileOf(contents), options);

export const linesOf = (count, line) => `${Array.from({ length: count }, (_, row) => line(row)).join('\n')}\n`;
