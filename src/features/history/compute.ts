import { withWorkspace } from '../../compute/parallel.js';
import type { Matrix } from '../../core/matrix.js';
import type { Run } from '../../core/run.js';
import type { Table } from '../../core/table.js';
import { BatchHistory } from './batches.js';
import type { HistoryPlan } from './plan.js';

/**
 * Every row's history features, in the table's order, with NaN where one is undefined. `knownAt` says when each
 * label became known; where it does not, that is one label delay after the payment.
 */
export function computeHistory(
  plan: HistoryPlan,
  table: Table,
  knownAt: Float64Array | undefined,
  run: Run = {},
): Promise<Matrix> {
  return withWorkspace((space) => new BatchHistory(plan, space).add(table, knownAt, run));
}
