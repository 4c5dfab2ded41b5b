import { gather, keepWhere, orderedBy } from '../core/arrays.js';
import type { Run } from '../core/run.js';
import { numbersOf, textOf } from '../core/table.js';
import { numberSource } from '../features/encode.js';
import { encodeNumber, layoutOf } from '../features/encoder.js';
import { type EntityFeature, logColumnsOf } from '../features/history/measures.js';
import type { HistoryPlan } from '../features/history/plan.js';
import type { KnownLabels } from '../features/statistics.js';
import type { Blend } from '../methods/blend/score.js';
import { fittedShift } from '../methods/log-odds.js';
import { withStump } from '../methods/trees/stump.js';
import { scoreRows } from '../model/batch.js';
import type { Pipeline } from '../model/model.js';
import type { FeatureSet } from './dataset/feature-set.js';
import { countFrauds } from './dataset/transactions.js';

/** Rows tell how often fraud relapses once their frauds, and those that chance would give them, add up to this. */
const TELLING_FRAUDS = 10;
/** In log-odds, and the penalty on its square. */
const SHIFT = { most: 3, penalty: 0.3 };

export interface LearnedRows extends KnownLabels {
  /** How many genuine rows each one stands for. */
  readonly drawWeight: number;
}

/**
 * In a period not much longer than the label delay, few rows have an entity whose fraud was known by then. Trees cannot
 * learn from so few what such a record means, though live it soon becomes common. So its worth is judged on the rows that
 * came longest after a fraud of their entity, by how many more frauds they hold than the blend expects, and added to it.
 */
export async function withRelapses(
  pipeline: Pipeline,
  featureSet: FeatureSet,
  learned: LearnedRows,
  run: Run,
): Promise<Pipeline> {
  const { plan } = featureSet;
  if (!plan) return pipeline;
  const { rows, labels, drawWeight } = learned;
  const rate = countFrauds(labels, rows) / rows.length;
  let blend = pipeline.method as Blend;
  // A customer, a card and a device often tell of the same fraud, which must count once.
  const shifts = new Map<number, number>();
  const records = fraudRecords(plan);
  for (const { encoding, from: column } of layoutOf(pipeline.encoder)) {
    if (encoding.kind !== 'number' || encoding.history === undefined) continue;
    const record = plan.features[encoding.history];
    if (!records.includes(record)) continue;
    const { values, stride, offset } = numberSource(featureSet, encoding);
    const recorded = { rows: 0, frauds: 0 };
    const isTelling = rows.some((row) => {
      if (!(values[row * stride + offset] > 0)) return false;
      recorded.frauds += labels[row];
      return recorded.frauds + rate * ++recorded.rows >= TELLING_FRAUDS;
    });
    if (isTelling) continue;
    const ages = agesOfFirstFraud(record, featureSet, learned);
    const judged = oldestUntilTelling(ages, learned, rate);
    const scores = await scoreRows(pipeline, featureSet, judged, run);
    for (const [at, row] of judged.entries()) scores[at] += shifts.get(row) ?? 0;
    const y = gather(labels, judged);
    const weights = y.map((label) => (label ? 1 : drawWeight));
    const value = Math.min(SHIFT.most, fittedShift(scores, { y, weights }, SHIFT.penalty));
    if (value <= 0) continue;
    for (const row of rows) if (ages[row] > 0) shifts.set(row, (shifts.get(row) ?? 0) + value);
    const covers = [rows.length, recorded.rows + 1] as const;
    blend = withStump(blend, { column, threshold: Math.fround(encodeNumber(encoding, 0.5)), value, covers });
  }
  return { ...pipeline, method: blend };
}

/** For each entity, its count of frauds over the whole horizon, as sender and as receiver if it can be both. */
function fraudRecords({ features, horizon }: HistoryPlan): EntityFeature[] {
  const counts = ['frauds', 'frauds_both_ways'].flatMap((wanted) =>
    features.filter(({ measure, window }) => measure === wanted && window === horizon),
  );
  return [...new Map(counts.map((feature) => [feature.entity, feature])).values()];
}

/** By row of the table: how long after the first fraud of its entity it came, or NaN. */
function agesOfFirstFraud(
  record: EntityFeature,
  { table, plan }: FeatureSet,
  { rows, labels }: KnownLabels,
): Float64Array {
  const times = numbersOf(table, plan?.time as string);
  const frauds = keepWhere(rows, (row) => labels[row] === 1);
  const firsts = new Map<string | undefined, number>();
  for (const { codes, levels } of logColumnsOf(record).map((column) => textOf(table, column))) {
    for (const row of frauds.filter((row) => codes[row] >= 0)) {
      firsts.set(levels[codes[row]], Math.min(times[row], firsts.get(levels[codes[row]]) ?? Infinity));
    }
  }
  const { codes, levels } = textOf(table, record.entity);
  return times.map((time, row) => time - (firsts.get(levels[codes[row]]) ?? Number.NaN));
}

/** The rows with the greatest ages, ascending. Those of the same age are taken together. */
function oldestUntilTelling(ages: Float64Array, { rows, labels }: KnownLabels, rate: number): Int32Array {
  const later = keepWhere(rows, (row) => ages[row] > 0);
  let [frauds, least] = [0, 0];
  for (const row of orderedBy(later, ages).toReversed()) {
    if (frauds >= TELLING_FRAUDS) break;
    frauds += labels[row] + rate;
    least = ages[row];
  }
  return keepWhere(later, (row) => ages[row] >= least);
}
