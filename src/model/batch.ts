import type { Run } from '../core/run.js';
import { columnOf, type Observed, type ReadValue, tableEncoder } from '../features/encode.js';
import type { HistoryFeature } from '../features/history/plan.js';
import { scorerFor } from '../methods/scorers.js';
import { applyInBatches, type Batches, type ScorerJob } from '../methods/scoring.js';
import type { Pipeline } from './model.js';

/** Encodes `rows` a batch at a time, and hands `take` what the method's plan gives for those from `from` up to `to`. */
export function applyPipeline(
  { encoder, method }: Pipeline,
  job: ScorerJob,
  { observed, rows, take }: { observed: Observed; rows: Int32Array; take: Batches['take'] },
  run: Run,
): Promise<void> {
  const encode = tableEncoder(encoder, observed);
  const load: Batches['load'] = (x, from, to) => encode(rows.subarray(from, to), x);
  return applyInBatches(scorerFor(method.kind), job, method, { rows: rows.length, load, take }, run);
}

/** One score for each of `rows`, or with `cluster` its cluster. */
export async function scoreRows(
  pipeline: Pipeline,
  observed: Observed,
  rows: Int32Array,
  run: Run,
  job: 'score' | 'cluster' = 'score',
): Promise<Float64Array> {
  const scores = new Float64Array(rows.length);
  await applyPipeline(pipeline, job, { observed, rows, take: (values, from) => scores.set(values, from) }, run);
  return scores;
}

/** Returns a function that gives a reader of one row's columns and history features. It holds until the next call. */
export function rowReader(
  { table, history }: Observed,
  features: readonly HistoryFeature[] = [],
): (row: number) => ReadValue {
  let current = 0;
  const readers = new Map<string, () => number | string | undefined>();
  for (const column of table.columns) {
    readers.set(
      column.name,
      column.kind === 'text' ? () => column.levels[column.codes[current]] : () => column.values[current],
    );
  }
  if (history) {
    for (const [feature, { name }] of features.entries()) {
      const col = columnOf(history, feature);
      readers.set(name, () => history.values[current * history.cols + col]);
    }
  }
  const read: ReadValue = (name) => readers.get(name)?.();
  return (row) => {
    current = row;
    return read;
  };
}
