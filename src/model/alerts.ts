import { sum } from '../core/arrays.js';
import type { Run } from '../core/run.js';
import { numberIn, type Reason, reasonWriter } from '../decisions/reasons.js';
import type { Action } from '../decisions/rules/rules.js';
import type { Observed } from '../features/encode.js';
import { applyPipeline, type FlaggedRow, rowReader } from './batch.js';
import { verdictExplainer } from './explanation.js';
import type { FraudModel } from './model.js';

export interface Alert {
  /** Its place in the input, from 1. */
  readonly row: number;
  readonly id?: string;
  readonly amount?: number;
  readonly score: number;
  readonly probability?: number;
  /** What alerts are ordered by: the money at risk, or else the score. */
  readonly urgency: number;
  readonly action: Action;
  readonly reasons: readonly Reason[];
}

/** Gives each flagged row its reasons. `firstRow` is how many rows of the input come before this table. */
export async function explainAlerts(
  model: FraudModel,
  observed: Observed,
  flagged: readonly FlaggedRow[],
  run: Run,
  firstRow = 0,
): Promise<Alert[]> {
  const explain = verdictExplainer(model);
  const readerOf = rowReader(observed, model.history);
  const width = model.method.cols + 1;
  const alerts: Alert[] = [];
  const rows = Int32Array.from(flagged, ({ row }) => row);
  const take = (values: Float64Array, from: number, to: number): void => {
    for (const [at, row] of rows.subarray(from, to).entries()) {
      const { score, probability, urgency, action } = flagged[from + at];
      const read = readerOf(row);
      const id = model.roles.id === undefined ? undefined : read(model.roles.id)?.toString();
      const amount = numberIn(read, model.roles.amount);
      const reasons = explain(flagged[from + at], values.subarray(at * width, (at + 1) * width), read);
      alerts.push({
        row: firstRow + row + 1,
        id,
        amount: Number.isNaN(amount) ? undefined : amount,
        score,
        probability,
        urgency,
        action,
        reasons,
      });
    }
  };
  await applyPipeline(model, 'explain', { observed, rows, take }, run);
  return alerts;
}

export interface Importance {
  readonly column: string;
  /** Its share of all the contributions' sizes. */
  readonly share: number;
}

/** How much each input column moves the scores of `rows`, most first. */
export async function importanceOver(
  model: FraudModel,
  observed: Observed,
  rows: Int32Array,
  run: Run,
): Promise<Importance[]> {
  const { columns, group } = reasonWriter(model.encoder, model.history, model.roles.amount);
  const width = model.method.cols + 1;
  const sizes = columns.map(() => 0);
  const take = (values: Float64Array): void => {
    for (let at = 0; at < values.length; at += width) {
      for (const [place, contribution] of group(values.subarray(at)).entries()) sizes[place] += Math.abs(contribution);
    }
  };
  await applyPipeline(model, 'explain', { observed, rows, take }, run);
  const total = sum(sizes) || 1;
  return columns.map((column, place) => ({ column, share: sizes[place] / total })).sort((a, b) => b.share - a.share);
}
