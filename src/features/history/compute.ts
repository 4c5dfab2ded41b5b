import { withWorkspace } from '../../compute/parallel.js';
import type { Matrix } from '../../core/matrix.js';
import type { Run } from '../../core/run.js';
import type { Table } from '../../core/table.js';
import { BatchHistory, type MeasuredRows } from './batches.js';
import { type HistoryPlan, historyFeatures } from './plan.js';

const PAGE_VALUES = 1024;

/**
 * Every row's history features, in the table's order, with NaN where one is undefined. `knownAt` says when each
 * label became known; where it does not, that is one label delay after the payment.
 */
export function computeHistory(
  plan: HistoryPlan,
  table: Table,
  knownAt: Float64Array | undefined,
  run: Run = {},
  batchRows?: number,
): Promise<Matrix> {
  return withWorkspace((space) =>
    measureTable(new BatchHistory(plan, space, Float32Array, batchRows), table, knownAt, run),
  );
}

/** The same for one of several tables that follow each other through `history`. */
export async function measureTable(
  history: BatchHistory,
  table: Table,
  knownAt: Float64Array | undefined,
  run: Run,
): Promise<Matrix> {
  const cols = historyFeatures(history.plan).length;
  const all = { values: new Float32Array(table.rows * cols), rows: table.rows, cols };
  let done = 0;
  // The first write to a fresh page takes longer than copying into it.
  const meanwhile = (rows: Int32Array): void => {
    for (let at = 0; at < rows.length; at += Math.floor(PAGE_VALUES / cols) || 1) all.values[rows[at] * cols] = 0;
  };
  for await (const slice of history.measure(table, { knownAt, meanwhile }, run)) {
    scatterRows(slice, all);
    done += slice.rows.length;
    run.onProgress?.({ stage: 'Computing history', done, total: table.rows });
  }
  return all;
}

/** Copies each stretch of neighbouring rows at once: in a sorted table, that is the whole slice. */
function scatterRows({ rows, values }: MeasuredRows, { values: all, cols }: Matrix): void {
  for (let from = 0, to = 1; to <= rows.length; to++) {
    if (to < rows.length && rows[to] === rows[to - 1] + 1) continue;
    all.set(values.subarray(from * cols, to * cols), rows[from] * cols);
    from = to;
  }
}
