import { countEach, keepWhere, sum, sumOver } from '../core/arrays.js';
import { columnNamed } from '../core/table.js';
import { precisionInterval } from '../metrics/intervals.js';
import type { SplitDataset } from './dataset/dataset.js';
import type { FeatureSet } from './dataset/feature-set.js';
import { payerGroups } from './dataset/groups.js';
import { countFrauds } from './dataset/transactions.js';
import type { PipelineSpec } from './pipeline.js';
import { bestOf, type Candidate, type SplitFeatures, validationTruth } from './selection.js';

/** Below this many frauds in the training period, a method that needs no labels does better. */
export const FEWEST_FRAUDS_TO_LEARN_FROM = 15;

/** Past both of these, more genuine rows add time and little else. */
const ENOUGH_ROWS = 400_000;
const ROWS_A_FRAUD = 40;
/** More restraint than this finds no more fraud, and one huge attack must not silence the rest. */
const MOST_FRAUDS_A_PAYER = 6;
/** Past this many training rows boosted trees are seldom beaten, and a rival would take longer than they do. */
const MOST_ROWS_FOR_RIVAL = 50_000;
/** A line is settled by far fewer rows than trees are. */
const RIVAL_ROWS = { least: 10_000, aFraud: 20 };
/** A linear model's time grows with the square of its columns, each category counting as one. */
const MOST_LINEAR_COLUMNS = 500;
const WIDEST_CATEGORY = 50;

/** The favourite first. With no split there are no unseen rows to compare on, so it has no rival. */
export function labelledSpecs(dataset: SplitDataset): PipelineSpec[] {
  const { featureSet, split } = dataset;
  const frauds = split.labels ? countFrauds(split.labels, split.train) : 0;
  const method = { kind: 'blend', fraudsPerPayer: fraudsPerPayer(dataset) };
  const favourite = { method, mostRows: Math.max(ENOUGH_ROWS, ROWS_A_FRAUD * frauds) };
  const rival = { method: { kind: 'logistic' }, mostRows: Math.max(RIVAL_ROWS.least, RIVAL_ROWS.aFraud * frauds) };
  const hasRival =
    split.kind !== 'none' &&
    split.train.length <= MOST_ROWS_FOR_RIVAL &&
    linearColumns(featureSet) <= MOST_LINEAR_COLUMNS;
  return hasRival ? [favourite, rival] : [favourite];
}

/** How many frauds the payer of an average training fraud has. They are mostly one attack, and no independent evidence. */
function fraudsPerPayer({ transactions, split: { labels, train } }: SplitDataset): number {
  const frauds = keepWhere(train, (row) => labels?.[row] === 1);
  const sizes = countEach(payerGroups(transactions, frauds) ?? []).values();
  return Math.max(1, Math.min(MOST_FRAUDS_A_PAYER, sumOver(sizes, (size) => size * size) / frauds.length));
}

/** About as many as one-hot encoding gives. */
function linearColumns({ table, inputs }: FeatureSet): number {
  const widths = inputs.map((input) => {
    const column = input.history === undefined && !input.view ? columnNamed(table, input.column) : undefined;
    return column?.kind === 'text' ? Math.min(column.levels.length, WIDEST_CATEGORY) : 1;
  });
  return sum(widths);
}

/**
 * Validation rows often hold a few dozen frauds, and then the best figure is mostly luck. So the favourite gives way
 * only to an average precision above its own 95% interval.
 */
export function chooseLabelled(candidates: readonly Candidate[], dataset: SplitFeatures): Candidate {
  const [favourite] = candidates;
  const best = bestOf(candidates);
  const truth = validationTruth(dataset);
  if (best === favourite || !truth) return favourite;
  const [, high] = precisionInterval(truth, favourite.validationScores);
  return (best.averagePrecision ?? 0) > high ? best : favourite;
}
