import { extentAt, keepWhere, marksOf, range } from '../../core/arrays.js';
import type { Run } from '../../core/run.js';
import { byTime } from '../../core/time-order.js';
import { feedbackDelay } from '../../engine/labels.js';
import { reachOf } from '../../features/history/plan.js';
import { scoreRows } from '../../model/batch.js';
import { openRows, type SplitDataset } from '../dataset/dataset.js';
import { setupOf, type Trained } from '../train.js';
import type { RowsToDecide } from './decide-rows.js';

/** A data set as one chunk. With `wanted` as `open`, only the rows that are up for checking are sure to get scores. */
export async function heldInput(
  dataset: SplitDataset,
  trained: Trained,
  wanted: 'all' | 'open',
  run: Run,
): Promise<RowsToDecide> {
  const model = setupOf(trained);
  const { table, times, knownAt, labels, genuineWeight } = dataset.transactions;
  const [all, open] = [range(table.rows), openRows(dataset)];
  const isOpen = marksOf(open, table.rows);
  const weightOf = (row: number): number => isOpen[row] * (labels?.[row] === 0 ? genuineWeight : 1);
  const [first, last] = times ? extentAt(times, open) : [Infinity, -Infinity];
  const isBetween = (row: number, start: number) => times !== undefined && times[row] >= start && times[row] <= last;
  const rowsSince = (start: number) => keepWhere(all, (row) => isOpen[row] === 1 || isBetween(row, start));
  const chunk = { table, knownAt, inputRows: all };

  // Training's features know nothing of blocks, so the whole past is decided again, as `score` would decide it.
  if (Number.isFinite(feedbackDelay(model))) {
    const own = wanted === 'all' ? all : rowsSince(Number.NEGATIVE_INFINITY);
    return { rows: table.rows, weightOf, chunks: () => [{ ...chunk, own, filed: own }] };
  }

  const scores = await scoresOf(wanted === 'all' ? all : open, dataset, trained, run);
  const own = model.policy.dailyCapacity && times ? open.toSorted(byTime(times.map((time) => time || 0))) : open;
  const filed = model.history && rowsSince(first - reachOf(model.history));
  const { history } = dataset.featureSet;
  return { rows: table.rows, weightOf, scores, chunks: () => [{ ...chunk, history, own, filed }] };
}

/** By index in the table. Where every row set the threshold, training has them already. */
async function scoresOf(rows: Int32Array, { featureSet }: SplitDataset, { model, calibrationSet }: Trained, run: Run) {
  if (calibrationSet.rows.length === featureSet.table.rows) return calibrationSet.scores;
  const [own, scores] = [await scoreRows(model, featureSet, rows, run), new Float64Array(featureSet.table.rows)];
  for (let at = 0; at < rows.length; at++) scores[rows[at]] = own[at];
  return scores;
}
