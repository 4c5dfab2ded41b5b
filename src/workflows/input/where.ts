import type { ColumnType } from '../../core/schema.js';
import type { Table } from '../../core/table.js';
import { compileCondition } from '../../decisions/rules/expression.js';
import { rowReader } from '../../model/batch.js';

/** Returns a function that gives, for a table or a chunk of one, a test of whether a row meets --where. */
export function whereTest(
  columns: readonly ColumnType[],
  where: string | undefined,
): (table: Table) => (row: number) => boolean {
  if (where === undefined) return () => () => true;
  const { test } = compileCondition(where, columns, '--where');
  return (table) => {
    const readerOf = rowReader({ table }, undefined);
    return (row) => test(readerOf(row));
  };
}
