import type * as z from 'zod';
import { gather, keepWhere, merged } from '../core/arrays.js';
import { InputError } from '../core/errors.js';
import { Random } from '../core/random.js';
import type { Run } from '../core/run.js';
import { countOf, formatNumber } from '../core/wording.js';
import { encodeRows } from '../features/encode.js';
import { categoryCounts, type Encoder, encodedWidth, layoutOf } from '../features/encoder.js';
import { fitEncoder, segmentEncoding } from '../features/fit-encoder.js';
import type { Scale } from '../features/scalers.js';
import { fitMethod } from '../methods/fitting.js';
import type { Dataset } from '../methods/method.js';
import { methodFor } from '../methods/registry.js';
import { scorerFor } from '../methods/scorers.js';
import { fitSegmented } from '../methods/segments/fit.js';
import type { Pipeline } from '../model/model.js';
import { tellingInputs } from './label-free-default.js';
import { resample, type resampleOptions } from './resampling/resample.js';
import { type Material, type Offered, requireInputs } from './study/material.js';
import { countFrauds } from './study/transactions.js';

/** How to get from material to a fitted pipeline. */
export interface Recipe {
  readonly method: { readonly kind: string; readonly [option: string]: unknown };
  /** By default trees get none, and the others `standard`. */
  readonly scale?: Scale;
  /** Applied to the training rows alone, after they are encoded. */
  readonly resample?: z.input<typeof resampleOptions>;
  /** How many genuine rows a fraud counts for. `balanced` makes the classes weigh the same. */
  readonly classWeight?: number | 'balanced';
  /** Fits a method that needs no labels on the rows known to be genuine. */
  readonly genuineOnly?: boolean;
  /** Past this many rows, it keeps every fraud and lets a weighted sample stand for the rest. */
  readonly mostRows?: number;
  /** Keeps only the history features that tell without labels, and takes logarithms only of heavy tails. */
  readonly tellingInputs?: boolean;
  /** Fits a method that needs no labels apart for each value of this column. */
  readonly segment?: string;
}

export interface Lesson {
  readonly material: Material;
  /** By index in the table. Read only at `train` and `validation`. */
  readonly labels?: Float64Array;
  readonly train: Int32Array;
  /** Rows to stop early on. */
  readonly validation?: Int32Array;
  /** Where the genuine rows are a sample of the input's: how many each stands for. */
  readonly drawWeight?: number;
  readonly seed: number;
}

/** A training matrix of 512 MiB, which leaves room in a 4 GiB workspace for what methods derive from it. */
const MOST_TRAINING_VALUES = 2 ** 27;

export function needsLabels(recipe: Recipe): boolean {
  return methodFor(recipe.method.kind).needsLabels;
}

export function scaleOf(recipe: Recipe): Scale {
  return recipe.scale ?? (scorerFor(recipe.method.kind).takesRawColumns ? 'none' : 'standard');
}

/** Fits the encoder and then the method on the lesson's training rows, and on no others. */
export async function fitRecipe(recipe: Recipe, lesson: Lesson, { signal, onProgress }: Run): Promise<Pipeline> {
  const run = { signal, onProgress };
  const { material, labels, seed } = lesson;
  const { kind, ...options } = recipe.method;
  const isSupervised = needsLabels(recipe);
  const eligible = eligibleRows(recipe, lesson);
  const sampleOf = (most: number) => sampled(eligible, isSupervised ? labels : undefined, most, seed);
  const affordable = sampleOf(recipe.mostRows ?? Infinity);
  const segment = recipe.segment === undefined ? undefined : segmentEncoding(material.table, recipe.segment, eligible);
  const inputs = inputsFor(recipe, material, eligible);
  const encoding = { scale: scaleOf(recipe), rawColumns: scorerFor(kind).takesRawColumns ?? false };
  const features = await fitEncoder(material, inputs, affordable.rows, encoding, run);
  requireInputs(features.length);
  const encoder = segment ? [...features, segment] : features;

  const fitting = Math.floor(MOST_TRAINING_VALUES / encodedWidth(encoder));
  const { rows, standsFor } = affordable.rows.length > fitting ? sampleOf(fitting) : affordable;
  const notes: string[] = [];
  if (rows.length < eligible.length) {
    const kept = isSupervised ? 'every fraud and a weighted sample of the rest' : 'a random sample';
    notes.push(`${kind} learned from ${formatNumber(rows.length)} of ${countOf(eligible.length, 'row')}: ${kept}.`);
  }
  let data: Dataset =
    isSupervised || recipe.resample
      ? await labelledData(recipe, lesson, encoder, { rows, standsFor }, run)
      : { x: await encodeRows(encoder, material, rows, run) };
  if (recipe.resample) {
    const groups = layoutOf(encoder).filter((columns) => columns.encoding.kind === 'one-hot');
    const resampled = await resample({ ...data, groups }, { seed, ...recipe.resample }, run);
    notes.push(...resampled.warnings);
    data = { ...data, x: resampled.x, y: resampled.y, weights: resampled.weights };
  }
  const method = segment
    ? await fitSegmented(methodFor(kind), { seed, ...options }, data.x, { ...run, names: segment.levels })
    : await fitMethod(methodFor(kind), { seed, ...options }, isSupervised ? data : { x: data.x }, run);
  return { encoder, method: { ...method, warnings: [...notes, ...(method.warnings ?? [])] } };
}

function inputsFor(recipe: Recipe, material: Material, rows: Int32Array): readonly Offered[] {
  const isSupervised = needsLabels(recipe);
  const offered = material.inputs.filter(
    ({ column, feature }) => column !== recipe.segment && (isSupervised || !feature?.fromLabels),
  );
  return recipe.tellingInputs ? tellingInputs(offered, material, rows) : offered;
}

function eligibleRows(recipe: Recipe, { labels, train }: Lesson): Int32Array {
  const needer = neederOfLabels(recipe);
  if (!needer) return train;
  if (!labels) throw new InputError(`${needer} needs labels.`, 'Name their column with --label.');
  return keepWhere(train, (row) => labels[row] === 0 || (labels[row] === 1 && !recipe.genuineOnly));
}

/** The method or the flag that cannot do without labels, if there is one. */
function neederOfLabels(recipe: Recipe): string | undefined {
  if (needsLabels(recipe)) return recipe.method.kind;
  if (recipe.genuineOnly) return '--genuine-only';
  return recipe.resample && '--resample';
}

interface Sample {
  readonly rows: Int32Array;
  /** How many rows each one that is no fraud stands for. */
  readonly standsFor: number;
}

function sampled(rows: Int32Array, labels: Float64Array | undefined, most: number, seed: number): Sample {
  if (rows.length <= most) return { rows, standsFor: 1 };
  const frauds = keepWhere(rows, (row) => labels?.[row] === 1);
  const others = keepWhere(rows, (row) => labels?.[row] !== 1);
  const drawn = new Random(seed).pick(others, Math.max(most - frauds.length, Math.floor(most / 2)));
  return { rows: merged(drawn, frauds), standsFor: others.length / drawn.length };
}

async function labelledData(
  { classWeight = 1 }: Recipe,
  lesson: Lesson,
  encoder: Encoder,
  training: Sample,
  run: Run,
): Promise<Dataset> {
  const { material, train, validation, drawWeight = 1, seed } = lesson;
  const labels = lesson.labels as Float64Array;
  const frauds = countFrauds(labels, train);
  const fraudWeight = classWeight === 'balanced' ? (drawWeight * (train.length - frauds)) / frauds : classWeight;
  const part = async ({ rows, standsFor }: Sample) => {
    const [own, genuineWeight] = [gather(labels, rows), drawWeight * standsFor];
    const isWeighted = fraudWeight !== 1 || genuineWeight !== 1;
    return {
      x: await encodeRows(encoder, material, rows, run),
      y: new Uint8Array(own),
      weights: isWeighted ? own.map((label) => (label ? fraudWeight : genuineWeight)) : undefined,
    };
  };
  return {
    ...(await part(training)),
    categories: categoryCounts(encoder),
    validation: validation && (await part(sampled(validation, labels, training.rows.length, seed))),
  };
}
