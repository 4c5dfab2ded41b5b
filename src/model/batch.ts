import { breathe, type Run } from '../core/run.js';
import { type Observed, type ReadValue, tableEncoder } from '../features/encode.js';
import { type HistoryPlan, historyFeatures } from '../features/history/plan.js';
import { scorerFor } from '../methods/scorers.js';
import { applyInBatches, type Batches, type ScorerJob } from '../methods/scoring.js';
import type { Judge, Verdict } from './judge.js';
import type { Pipeline } from './model.js';

/** Encodes `rows` a batch at a time, and hands `take` what the method's plan gives for those from `from` up to `to`. */
export function applyPipeline(
  { encoder, method }: Pipeline,
  job: ScorerJob,
  { observed, rows, take }: { observed: Observed; rows: Int32Array; take: Batches['take'] },
  run: Run,
): Promise<void> {
  const encode = tableEncoder(encoder, observed);
  const load: Batches['load'] = (space, from, to) =>
    encode(rows.subarray(from, to), space.reserve(Float32Array, (to - from) * method.cols)).values;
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
export function rowReader({ table, history }: Observed, plan: HistoryPlan | undefined): (row: number) => ReadValue {
  let current = 0;
  const readers = new Map<string, () => number | string | undefined>();
  for (const column of table.columns) {
    readers.set(
      column.name,
      column.kind === 'text' ? () => column.levels[column.codes[current]] : () => column.values[current],
    );
  }
  if (plan && history) {
    for (const [col, { name }] of historyFeatures(plan).entries()) {
      readers.set(name, () => history.values[current * history.cols + col]);
    }
  }
  const read: ReadValue = (name) => readers.get(name)?.();
  return (row) => {
    current = row;
    return read;
  };
}

export interface FlaggedRow extends Verdict {
  /** Its index in the table. */
  readonly row: number;
  readonly score: number;
}

export interface Judging {
  readonly judge: Judge;
  readonly readerOf: (row: number) => ReadValue;
  /** By index in the table. */
  readonly scores: Float64Array;
  readonly weightOf?: (row: number) => number;
}

/** Judges `rows` in the order given, and returns those that are not allowed through. */
export async function flagRows(
  { judge, readerOf, scores, weightOf }: Judging,
  rows: Int32Array,
  run: Run,
): Promise<FlaggedRow[]> {
  const flagged: FlaggedRow[] = [];
  for (let at = 0; at < rows.length; at++) {
    if (at % 16_384 === 0) await breathe(run);
    const row = rows[at];
    const verdict = judge(scores[row], readerOf(row), weightOf?.(row));
    if (verdict.action !== 'allow') flagged.push({ ...verdict, row, score: scores[row] });
  }
  return flagged;
}

/** Blocked rows first, then the most urgent, then file order. */
export function byUrgency(
  a: Pick<FlaggedRow, 'action' | 'urgency' | 'row'>,
  b: Pick<FlaggedRow, 'action' | 'urgency' | 'row'>,
): number {
  return Number(b.action === 'block') - Number(a.action === 'block') || b.urgency - a.urgency || a.row - b.row;
}
