import { gather, keepWhere, merged } from '../../core/arrays.js';
import type { Run } from '../../core/run.js';
import { methodFor } from '../../methods/registry.js';
import { genuineWeightFor } from '../../metrics/outcomes.js';
import { scoreRows } from '../../model/batch.js';
import type { Pipeline } from '../../model/model.js';
import { type Fold, stratifiedFolds, timeFolds } from '../folds.js';
import { fitRecipe, needsLabels, type Recipe } from '../recipe.js';
import { finalPipeline, tryRecipe } from '../selection.js';
import { holdOut } from '../study/hold-out.js';
import { labelsKnownAt } from '../study/known-labels.js';
import type { Material } from '../study/material.js';
import { learnableRows } from '../study/split.js';
import type { Study } from '../study/study.js';
import { countFrauds } from '../study/transactions.js';
import { scoreFold, usableFolds } from './fold-scores.js';
import { type FoldOutcome, orProblem } from './trials.js';

interface StudyFold extends Fold {
  /** The labels as they stood when its validation rows began. */
  readonly labels: Float64Array;
  /** The unlabelled rows of its training period. */
  readonly unlabelled: Int32Array;
}

/** All that a trial reads. It is plain data, so that a thread can be given a copy. */
export interface Ground {
  readonly material: Material;
  readonly labels: Float64Array;
  /** Set where the folds roll forward. */
  readonly times?: Float64Array;
  readonly folds: readonly StudyFold[];
  readonly genuineWeight: number;
  readonly seed: number;
}

export interface FoldTrial {
  readonly recipe: Recipe;
  readonly fold: number;
}

/** Cuts the training period into folds: rolling ones where the split is by time. No test row is in any. */
export function prepareGround(study: Study, count: number, warn: (message: string) => void): Ground {
  const { transactions, split, material, trueFraudRate, seed } = study;
  const labels = split.labels as Float64Array;
  const rows = learnableRows(split);
  const unlabelled = keepWhere(split.trainWithoutLabels, (row) => Number.isNaN(labels[row]));
  const inTable = ({ train, test }: Fold): Fold => ({ train: gather(rows, train), test: gather(rows, test) });
  const rolling = (times: Float64Array, gap: number): StudyFold[] =>
    timeFolds(gather(times, rows), { folds: count, gap }).map(({ from, ...places }) => {
      const { train, test } = inTable(places);
      const known = labelsKnownAt(transactions, from, split.labelDelay) as Float64Array;
      return {
        train: keepWhere(train, (row) => !Number.isNaN(known[row])),
        test,
        labels: known,
        unlabelled: keepWhere(unlabelled, (row) => times[row] < from),
      };
    });
  const times = split.kind === 'time' ? transactions.times : undefined;
  const folds = times
    ? rolling(times, split.labelDelay ?? 0)
    : stratifiedFolds(gather(labels, rows), { folds: count, seed }).map((places) => ({
        ...inTable(places),
        labels,
        unlabelled,
      }));
  const frauds = countFrauds(labels, rows);
  const genuineWeight = trueFraudRate ? genuineWeightFor(trueFraudRate, frauds, rows.length - frauds) : 1;
  return { material, labels, times, folds: usableFolds(folds, labels, warn), genuineWeight, seed };
}

export function runFoldTrial(ground: Ground, { recipe, fold }: FoldTrial, run: Run): Promise<FoldOutcome> {
  const { material, labels, folds, genuineWeight } = ground;
  const answers = { labels, weightOf: (row: number) => (labels[row] ? 1 : genuineWeight) };
  return orProblem(
    scoreFold(folds[fold], answers, async () => {
      const pipeline = await fitOnFold(recipe, folds[fold], ground, run);
      return { warnings: pipeline.method.warnings, score: (rows) => scoreRows(pipeline, material, rows, run) };
    }),
  );
}

/** A method that stops early does so as in `detect`: on some of its training rows, never on those that judge it. */
async function fitOnFold(
  recipe: Recipe,
  fold: StudyFold,
  { material, times, seed }: Ground,
  run: Run,
): Promise<Pipeline> {
  const { labels, test, unlabelled } = fold;
  const train = needsLabels(recipe) ? fold.train : merged(fold.train, unlabelled);
  if (!methodFor(recipe.method.kind).settled) return fitRecipe(recipe, { material, labels, train, seed }, run);
  const parts = { ...holdOut(fold.train, labels, times, seed), test, unlabelled, trainWithoutLabels: train };
  const course = { material, seed, split: { kind: times ? 'time' : 'stratified', ...parts, labels } } as const;
  return finalPipeline(await tryRecipe(recipe, course, run), course, run);
}
