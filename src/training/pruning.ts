import { evenlySpaced, gather, sum } from '../core/arrays.js';
import { lowerBound } from '../core/lower-bound.js';
import { quantiles } from '../core/quantiles.js';
import type { Run } from '../core/run.js';
import { layoutOf } from '../features/encoder.js';
import type { EntityFeature } from '../features/history/measures.js';
import { type HistoryPlan, historyFeatures, narrowedTo } from '../features/history/plan.js';
import { applyPipeline } from '../model/batch.js';
import type { SplitDataset } from './dataset/dataset.js';
import type { FeatureSet, OfferedInput } from './dataset/feature-set.js';
import { learnableRows } from './dataset/split.js';
import { countFrauds, genuineAndFrauds, missingClass } from './dataset/transactions.js';
import { fitPipeline } from './pipeline.js';

/** Each tree sees few of the columns, so that a feature is not hidden behind another that tells nearly the same. */
const TRIAL = {
  kind: 'boosting',
  trees: 60,
  learningRate: 0.12,
  l2: 1,
  minLeafWeight: 0.5,
  columnShare: 0.3,
  bins: 64,
};
/** Beside too few genuine rows, many frauds make a trial overconfident, and then even good features seem to harm it. */
const TRIAL_ROWS = { least: 20_000, aFraud: 15 };
/** The period is cut into stretches that go to each half in turn, since the frauds of one attack come together. */
const STRETCHES = 8;
const JUDGED_BY_CLASS = [1000, 400];
/** The features that go are together worth no more than this share of all, nor than this much summed log loss. */
const DROPPED_WORTH = { share: 0.01, loss: 15 };

/**
 * Drops the history features that do not help boosted trees on rows that they have not seen, so that few frauds do not
 * drown in features and a live decision computes no more than it needs.
 */
export async function keepWhatHelps(dataset: SplitDataset, run: Run): Promise<SplitDataset> {
  const { featureSet, split, transactions } = dataset;
  const { plan, history } = featureSet;
  const { labels } = split;
  if (!plan?.features.length || !history || !labels) return dataset;
  const halves = halvesOf(learnableRows(split), transactions.times as Float64Array);
  if (halves.some((half) => missingClass(labels, half))) return dataset;
  const worths = new Float64Array(history.cols);
  for (const [at, half] of halves.entries()) await addWorths(worths, dataset, half, halves[1 - at], run);
  const helpful = mostWorthy(worths);
  const { entities } = transactions.schema.roles;
  const kept = plan.features.filter(
    (feature, place) => helpful.has(place) || isFraudRecord(feature, plan) || isPayersPartners(feature, entities),
  );
  const isInput = plan.features.map((feature) => kept.some((one) => one === feature || isCountOf(feature, one)));
  const features = plan.features.filter((_, place) => isInput[place]);
  if (features.length === 0) return dataset;
  const narrowed = narrowedTo(plan, features, entities);
  const places = new Map(historyFeatures(plan).map(({ name }, place) => [name, place]));
  const columns = historyFeatures(narrowed).map(({ name }) => places.get(name) as number);
  const inputs = featureSet.inputs.flatMap((input): OfferedInput[] => {
    if (input.history === undefined) return [input];
    return (isInput[input.history] ?? true) ? [{ ...input, history: columns.indexOf(input.history) }] : [];
  });
  const pruned: FeatureSet = { ...featureSet, inputs, plan: narrowed, history: { ...history, places: columns } };
  return { ...dataset, featureSet: pruned };
}

/** An entity's record of frauds is thin early in a file, and tells more as labels come in. */
function isFraudRecord({ measure, window }: EntityFeature, { horizon }: HistoryPlan): boolean {
  return window === horizon && ['frauds', 'frauds_both_ways', 'known_frauds', 'fraud_rate'].includes(measure);
}

/** How many cards or devices a payer has used. In a trial on few frauds, the count of its payments hides that by chance. */
function isPayersPartners({ measure, entity, partner }: EntityFeature, entities: readonly string[]): boolean {
  return measure === 'distinct' && entity === entities[0] && entities.includes(partner as string);
}

/** A count costs nothing beside another measure of its window, and reasons are worded with it. */
function isCountOf({ measure, entity, as, window }: EntityFeature, other: EntityFeature): boolean {
  return (
    measure === 'count' &&
    as === undefined &&
    other.as === undefined &&
    entity === other.entity &&
    window === other.window
  );
}

function halvesOf(rows: Int32Array, times: Float64Array): Int32Array[] {
  const shares = Array.from({ length: STRETCHES - 1 }, (_, at) => (at + 1) / STRETCHES);
  const cuts = quantiles(gather(times, evenlySpaced(rows, 10_000)), shares);
  const halves = [0, 1].map(() => new Int32Array(rows.length));
  const counts = new Int32Array(halves.length);
  for (let at = 0; at < rows.length; at++) {
    const half = lowerBound(cuts, times[rows[at]]) % 2;
    halves[half][counts[half]++] = rows[at];
  }
  return halves.map((own, half) => own.subarray(0, counts[half]));
}

/** Fits a trial, and adds for each column of the history how much the log loss of `held` would rise without its part. */
async function addWorths(worths: Float64Array, dataset: SplitDataset, train: Int32Array, held: Int32Array, run: Run) {
  const { featureSet, split, drawWeight = 1, seed } = dataset;
  const labels = split.labels as Float64Array;
  const spec = { method: TRIAL, mostRows: Math.max(TRIAL_ROWS.least, TRIAL_ROWS.aFraud * countFrauds(labels, train)) };
  const trial = await fitPipeline(spec, { featureSet, labels, train, drawWeight, seed }, run);
  const width = trial.method.cols + 1;
  const sources = layoutOf(trial.encoder).flatMap(({ encoding, from }) =>
    encoding.kind === 'number' && encoding.history !== undefined ? { from, history: encoding.history } : [],
  );
  for (const [label, all] of genuineAndFrauds(labels, held).entries()) {
    const rows = evenlySpaced(all, JUDGED_BY_CLASS[label]);
    const weight = ((label ? 1 : drawWeight) * all.length) / rows.length;
    const loss = (score: number): number => Math.log1p(Math.exp(label ? -score : score));
    const take = (parts: Float64Array, first: number, end: number): void => {
      for (let at = 0; at < (end - first) * width; at += width) {
        const score = sum(parts.subarray(at, at + width));
        const own = loss(score);
        for (const { from, history } of sources) worths[history] += weight * (loss(score - parts[at + from]) - own);
      }
    };
    await applyPipeline(trial, 'explain', { observed: featureSet, rows, take }, run);
  }
}

function mostWorthy(worths: Float64Array): Set<number> {
  const ranked = [...worths.keys()].filter((place) => worths[place] > 0).sort((a, b) => worths[b] - worths[a]);
  const total = sum(gather(worths, ranked));
  let wanted = total - Math.min(DROPPED_WORTH.share * total, DROPPED_WORTH.loss);
  const kept = new Set<number>();
  for (const place of ranked) {
    if (wanted > 0) kept.add(place);
    wanted -= worths[place];
  }
  return kept;
}
