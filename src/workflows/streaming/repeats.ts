import { indexesWhere } from '../../core/arrays.js';
import { lowerBound } from '../../core/lower-bound.js';
import { numbersOf, type Table } from '../../core/table.js';
import { hashKey } from '../../features/history/layout.js';
import { columnsOfPlan, type HistoryPlan } from '../../features/history/plan.js';
import { rowReader } from '../../model/batch.js';

/** Returns a function that sums up a row's time, amount and entities in one number. */
function fingerprinter(plan: HistoryPlan, table: Table): (row: number) => number {
  const columns = columnsOfPlan({ ...plan, gaps: [] });
  const readerOf = rowReader({ table }, undefined);
  return (row) => hashKey(columns.map(readerOf(row)).join('\n'));
}

/** Returns a function that gives, for a table, a test of whether a row is among those of `chunks` up to `until`. */
export async function repeatFinder(
  plan: HistoryPlan,
  chunks: AsyncIterable<Table>,
  until: number,
): Promise<(table: Table) => (row: number) => boolean> {
  const found: number[] = [];
  for await (const chunk of chunks) {
    const times = numbersOf(chunk, plan.time ?? '');
    const fingerprint = fingerprinter(plan, chunk);
    for (const row of indexesWhere(chunk.rows, (at) => times[at] <= until)) found.push(fingerprint(row));
  }
  // A Set would end at 16 million.
  const sorted = Float64Array.from(found).sort();
  const holds = (value: number): boolean => sorted[lowerBound(sorted, value)] === value;
  return (table) => {
    const fingerprint = fingerprinter(plan, table);
    return (row) => holds(fingerprint(row));
  };
}
