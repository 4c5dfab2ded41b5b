import { InputError } from '../core/errors.js';
import { breathe, type Run } from '../core/run.js';
import type { Block, Part } from './block.js';
import { columnFinder } from './names.js';

/** The cells of these rows, in the order asked. */
export async function readCells(parts: readonly Part[], rows: ArrayLike<number>, run: Run): Promise<string[][]> {
  const wanted = [...new Set(Array.from(rows))].sort((a, b) => a - b);
  const found = new Map<number, string[]>();
  for await (const cells of eachRow(parts, wanted, run)) found.set(wanted[found.size], cells);
  return Array.from(rows, (row) => found.get(row) as string[]);
}

/** The cells of each of these strictly ascending rows, under the first part's names. */
export async function* eachRow(parts: readonly Part[], rows: ArrayLike<number>, run: Run): AsyncIterable<string[]> {
  let done = 0;
  let rowsBefore = 0;
  for (const part of parts) {
    if (done === rows.length) return;
    const columns = parts[0].names.map(columnFinder(part.names, part.title));
    const cellsOf = (block: Block, row: number): string[] => columns.map((column) => block.cell(row, column));
    if (part.pick) {
      const own: number[] = [];
      while (rows[done] < rowsBefore + part.expectedRows) own.push(rows[done++] - rowsBefore);
      for await (const block of own.length > 0 ? part.pick(own) : []) {
        for (let row = 0; row < block.rows; row++) yield cellsOf(block, row);
        await breathe(run);
      }
      rowsBefore += part.expectedRows;
      continue;
    }
    for await (const block of part.blocks()) {
      while (rows[done] < rowsBefore + block.rows) yield cellsOf(block, rows[done++] - rowsBefore);
      if (done === rows.length) return;
      rowsBefore += block.rows;
      await breathe(run);
    }
  }
  if (done < rows.length) {
    throw new InputError(`The input has no row ${rows[done] + 1}.`, 'Did it change while it was being read?');
  }
}
