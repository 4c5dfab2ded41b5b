import { gather } from '../core/arrays.js';
import type { Run } from '../core/run.js';
import { methodFor } from '../methods/registry.js';
import { genuineWeightFor, type Truth, weightsOf } from '../metrics/outcomes.js';
import { averagePrecision } from '../metrics/ranking.js';
import { scoreRows } from '../model/batch.js';
import type { Pipeline } from '../model/model.js';
import { fitRecipe, needsLabels, type Recipe } from './recipe.js';
import type { Material } from './study/material.js';
import type { Split } from './study/split.js';
import { learnableRows } from './study/split.js';
import { countFrauds } from './study/transactions.js';

export interface Course {
  readonly material: Material;
  readonly split: Split;
  readonly trueFraudRate?: number;
  readonly drawWeight?: number;
  readonly seed: number;
}

/** A recipe fitted on the training rows and scored on the validation rows. */
export interface Candidate {
  readonly recipe: Recipe;
  readonly pipeline: Pipeline;
  readonly validationScores: Float64Array;
  /** On the validation rows, if they hold both classes. */
  readonly averagePrecision?: number;
  readonly seconds: number;
}

/** With this many frauds to train on, adding the validation rows is not worth a second fit. */
const FRAUDS_THAT_NEED_NO_REFIT = 5000;

/** The validation rows' labels, if both classes are there. Its weight comes from the training period alone. */
export function validationTruth({ split, trueFraudRate }: Course): Truth | undefined {
  const { labels, validation, train } = split;
  const held = labels ? countFrauds(labels, validation) : 0;
  if (!labels || held === 0 || held === validation.length) return undefined;
  const frauds = held + countFrauds(labels, train);
  const genuineWeight =
    trueFraudRate && genuineWeightFor(trueFraudRate, frauds, train.length + validation.length - frauds);
  return { y: new Uint8Array(gather(labels, validation)), genuineWeight };
}

export async function tryRecipe(recipe: Recipe, course: Course, run: Run): Promise<Candidate> {
  const { material, split, drawWeight, seed } = course;
  const truth = validationTruth(course);
  const start = performance.now();
  const train = needsLabels(recipe) ? split.train : split.trainWithoutLabels;
  const stopsEarly = truth && split.kind !== 'none' && methodFor(recipe.method.kind).settled;
  const validation = stopsEarly ? split.validation : undefined;
  const lesson = { material, labels: split.labels, train, validation, drawWeight, seed };
  const pipeline = await fitRecipe(recipe, lesson, run);
  const seconds = (performance.now() - start) / 1000;
  const validationScores = await scoreRows(pipeline, material, split.validation, run);
  const precision = truth && averagePrecision(truth.y, validationScores, weightsOf(truth));
  return { recipe, pipeline, validationScores, averagePrecision: precision, seconds };
}

/** The highest average precision on the validation rows, and the earliest candidate among equals. */
export function bestOf(candidates: readonly Candidate[]): Candidate {
  return candidates.reduce((best, next) => ((next.averagePrecision ?? 0) > (best.averagePrecision ?? 0) ? next : best));
}

/** The pipeline to keep. One that learns from labels is fitted again with the validation rows, since frauds are few. */
export async function finalPipeline(
  { recipe, pipeline }: Candidate,
  { material, split, drawWeight, seed }: Course,
  run: Run,
): Promise<Pipeline> {
  const { labels } = split;
  if (!labels || !needsLabels(recipe) || split.kind === 'none') return pipeline;
  if (countFrauds(labels, split.train) >= FRAUDS_THAT_NEED_NO_REFIT) return pipeline;
  const method = { ...recipe.method, ...methodFor(recipe.method.kind).settled?.(pipeline.method) };
  return fitRecipe({ ...recipe, method }, { material, labels, train: learnableRows(split), drawWeight, seed }, run);
}
