import type { Context } from '../../core/context.js';
import { lowerBound } from '../../core/lower-bound.js';
import type { Matrix } from '../../core/matrix.js';
import { numbersOf } from '../../core/table.js';
import { columnsOfPlan, type HistoryPlan, historyFeatures } from '../../features/history/plan.js';
import type { Draw } from '../streaming/draw.js';
import { type Feed, ROW } from '../streaming/feed.js';
import { visitFeed } from '../streaming/observe.js';

/** For each row of the input, its index among the held rows, or -1. */
export function heldIndexer(inputRows: Float64Array): (inputRow: number) => number {
  let at = 0;
  return (inputRow) => {
    // Rows mostly come in order, and then the last answer's place is still right.
    if (!(inputRows[at] >= inputRow) || inputRows[at - 1] >= inputRow) at = lowerBound(inputRows, inputRow);
    return inputRows[at] === inputRow ? at : -1;
  };
}

/** The history features of the held rows, from a pass over the whole input. */
export async function streamHistory(
  feed: Feed,
  plan: HistoryPlan,
  { inputRows }: Draw,
  context: Context,
): Promise<Matrix> {
  const cols = historyFeatures(plan).length;
  const values = new Float32Array(inputRows.length * cols);
  const columns = feed.columns.filter(({ name }) => columnsOfPlan(plan).includes(name));
  const time = plan.features.length > 0 ? plan.time : undefined;
  const indexOf = heldIndexer(inputRows);
  await visitFeed({ ...feed, columns, plan, time }, 'Computing history', context, ({ table, history }) => {
    const numbers = numbersOf(table, ROW);
    for (let row = 0; history && row < table.rows; row++) {
      const held = indexOf(numbers[row]);
      if (held >= 0) values.set(history.values.subarray(row * cols, (row + 1) * cols), held * cols);
    }
  });
  return { values, rows: inputRows.length, cols };
}
