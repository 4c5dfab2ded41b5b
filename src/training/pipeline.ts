import type * as z from 'zod';
import { gather, keepWithin, merged } from '../core/arrays.js';
import { InputError } from '../core/errors.js';
import { Random } from '../core/random.js';
import type { Run } from '../core/run.js';
import { countOf, formatNumber } from '../core/wording.js';
import { encodeRows } from '../features/encode.js';
import { categoryCounts, type Encoder, encodedWidth, layoutOf } from '../features/encoder.js';
import { fitEncoder, segmentEncoding } from '../features/fit-encoder.js';
import type { Scale } from '../features/scalers.js';
import { writeEarlierRates } from '../features/statistics.js';
import { fitMethod } from '../methods/fitting.js';
import type { Dataset } from '../methods/method.js';
import { methodFor } from '../methods/registry.js';
import { scorerFor } from '../methods/scorers.js';
import { fitSegmented } from '../methods/segments/fit.js';
import type { Pipeline } from '../model/model.js';
import { fitBehaviourPipeline } from './cold-start/behaviour-pipeline.js';
import { type FeatureSet, type OfferedInput, requireInputs } from './dataset/feature-set.js';
import { countFrauds, genuineAndFrauds } from './dataset/transactions.js';
import { withRelapses } from './relapses.js';
import type { resampleOptions } from './resampling/options.js';
import { resample } from './resampling/resample.js';
import { tellingInputs } from './telling-inputs.js';

/** How to get from features to a fitted pipeline. */
export interface PipelineSpec {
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

export interface TrainingSet {
  readonly featureSet: FeatureSet;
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

export function needsLabels(spec: PipelineSpec): boolean {
  return methodFor(spec.method.kind).needsLabels;
}

export function scaleOf(spec: PipelineSpec): Scale {
  return spec.scale ?? (scorerFor(spec.method.kind).takesRawColumns ? 'none' : 'standard');
}

/** Fits the encoder and then the method on the training rows, and on no others. */
export async function fitPipeline(
  spec: PipelineSpec,
  trainingSet: TrainingSet,
  { signal, onProgress }: Run,
): Promise<Pipeline> {
  const run = { signal, onProgress };
  const { featureSet, labels, seed } = trainingSet;
  const { kind, ...options } = spec.method;
  const isSupervised = needsLabels(spec);
  const eligible = eligibleRows(spec, trainingSet);
  const { subjects } = featureSet;
  if (subjects) return fitBehaviourPipeline({ ...featureSet, subjects }, eligible, seed, run);
  const sampleOf = (most: number) => sampled(eligible, isSupervised ? labels : undefined, most, seed);
  const affordable = sampleOf(spec.mostRows ?? Infinity);
  const segment = spec.segment === undefined ? undefined : segmentEncoding(featureSet.table, spec.segment, eligible);
  const inputs = inputsFor(spec, featureSet, eligible);
  const rawColumns = scorerFor(kind).takesRawColumns ?? false;
  const known = isSupervised && rawColumns && labels ? { rows: eligible, labels } : undefined;
  const encoding = { scale: scaleOf(spec), rawColumns, known };
  const features = await fitEncoder(featureSet, inputs, affordable.rows, encoding, run);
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
    isSupervised || spec.resample
      ? await labelledData(spec, trainingSet, encoder, { rows, standsFor }, run)
      : { x: await encodeRows(encoder, featureSet, rows, run) };
  if (known && featureSet.labelOrder) {
    writeEarlierRates(data.x, rows, { encoder, table: featureSet.table, known, order: featureSet.labelOrder });
  }
  if (spec.resample) {
    const groups = layoutOf(encoder).filter((columns) => columns.encoding.kind === 'one-hot');
    const resampled = await resample({ ...data, groups }, { seed, ...spec.resample, ...run });
    notes.push(...resampled.warnings);
    data = { ...data, x: resampled.x, y: resampled.y, weights: resampled.weights };
  }
  const method = segment
    ? await fitSegmented(methodFor(kind), { seed, ...options }, data.x, { ...run, names: segment.levels })
    : await fitMethod(methodFor(kind), { seed, ...options }, isSupervised ? data : { x: data.x }, run);
  const pipeline = { encoder, method: { ...method, warnings: [...notes, ...(method.warnings ?? [])] } };
  if (kind !== 'blend' || !known) return pipeline;
  return withRelapses(pipeline, featureSet, { ...known, drawWeight: trainingSet.drawWeight ?? 1 }, run);
}

function inputsFor(spec: PipelineSpec, featureSet: FeatureSet, rows: Int32Array): readonly OfferedInput[] {
  const isSupervised = needsLabels(spec);
  const offered = featureSet.inputs.filter(
    ({ column, feature, view }) => column !== spec.segment && (isSupervised || !(feature?.fromLabels || view)),
  );
  return spec.tellingInputs ? tellingInputs(offered, featureSet, rows) : offered;
}

function eligibleRows(spec: PipelineSpec, { labels, train }: TrainingSet): Int32Array {
  const needer = neederOfLabels(spec);
  if (!needer) return train;
  if (!labels) throw new InputError(`${needer} needs labels.`, 'Name their column with --label.');
  return keepWithin(train, labels, 0, spec.genuineOnly ? 1 : Infinity);
}

/** The method or the flag that cannot do without labels, if there is one. */
function neederOfLabels(spec: PipelineSpec): string | undefined {
  if (needsLabels(spec)) return spec.method.kind;
  if (spec.genuineOnly) return '--genuine-only';
  return spec.resample && '--resample';
}

interface Sample {
  readonly rows: Int32Array;
  /** How many rows each one that is no fraud stands for. */
  readonly standsFor: number;
}

function sampled(rows: Int32Array, labels: Float64Array | undefined, most: number, seed: number): Sample {
  if (rows.length <= most) return { rows, standsFor: 1 };
  const [others, frauds] = labels ? genuineAndFrauds(labels, rows) : [rows, new Int32Array()];
  const drawn = new Random(seed).pick(others, Math.max(most - frauds.length, Math.floor(most / 2)));
  return { rows: merged(drawn, frauds), standsFor: others.length / drawn.length };
}

async function labelledData(
  { classWeight = 1 }: PipelineSpec,
  trainingSet: TrainingSet,
  encoder: Encoder,
  training: Sample,
  run: Run,
): Promise<Dataset> {
  const { featureSet, train, validation, drawWeight = 1, seed } = trainingSet;
  const labels = trainingSet.labels as Float64Array;
  const frauds = countFrauds(labels, train);
  const fraudWeight = classWeight === 'balanced' ? (drawWeight * (train.length - frauds)) / frauds : classWeight;
  const part = async ({ rows, standsFor }: Sample) => {
    const [own, genuineWeight] = [gather(labels, rows), drawWeight * standsFor];
    const isWeighted = fraudWeight !== 1 || genuineWeight !== 1;
    return {
      x: await encodeRows(encoder, featureSet, rows, run),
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
