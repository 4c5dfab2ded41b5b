import { fromMilliseconds } from '../../src/core/time.js';
import { simulateTransactions } from '../../src/table/simulate.js';

/** Simulated payments over 120 days, as the objects that a checkout would send, with their labels. */
export function simulatedPayments(rows, seed = 0) {
  const cell = (column, row) => {
    if (column.kind === 'text') return column.levels[column.codes[row]];
    return column.kind === 'time' ? fromMilliseconds(column.values[row], undefined) : column.values[row];
  };
  return [...simulateTransactions({ rows, seed })].flatMap((table) =>
    Array.from({ length: table.rows }, (_, row) =>
      Object.fromEntries(table.columns.map((column) => [column.name, cell(column, row)])),
    ),
  );
}
