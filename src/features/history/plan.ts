import * as z from 'zod';
import type { Roles } from '../../core/schema.js';
import { DAY, formatDuration, HOUR } from '../../core/time.js';

/** In the order of the kernel's `Measure`. docs/history.md defines each. */
export const MEASURES = [
  'count',
  'sum',
  'mean',
  'spread',
  'ratio',
  'settled_ratio',
  'deviation',
  'seconds_since_last',
  'first',
  'new',
  'labelled',
  'fraud_rate',
  'fraud_run',
  'fraud_run_seconds',
  'fraud_run_mean',
] as const;

export type Measure = (typeof MEASURES)[number];

const FROM_LABELS = MEASURES.slice(MEASURES.indexOf('labelled'));
const OF_THE_AMOUNT: readonly Measure[] = ['ratio', 'settled_ratio', 'deviation'];
const DEFAULT_WINDOWS = [HOUR, DAY, 7 * DAY, 30 * DAY];
/** The kernel counts an entity's first uses in the four lanes of one vector. */
const MOST_PARTNERS = 4;

const entityFeatureSchema = z.object({
  entity: z.string(),
  measure: z.enum(MEASURES),
  window: z.number().positive(),
  /** For `first` and `new`: the column whose values can be new to the entity. */
  partner: z.string().optional(),
  /** For `settled_ratio`: the latest stretch of the window, which its mean leaves out. */
  recent: z.number().positive().optional(),
});

export type EntityFeature = z.output<typeof entityFeatureSchema>;

export const historyPlanSchema = z
  .object({
    time: z.string().optional(),
    amount: z.string().optional(),
    label: z.string().optional(),
    labelDelay: z.number().min(0).optional(),
    /** The longest window. "First use" means first within it. */
    horizon: z.number().positive(),
    features: z.array(entityFeatureSchema),
    /** Pairs of time columns. */
    gaps: z.array(z.object({ from: z.string(), to: z.string() })),
  })
  .refine(({ time, horizon, features }) =>
    features.every(
      ({ entity, window }) =>
        time !== undefined && window <= horizon && partnersOf(features, entity).length <= MOST_PARTNERS,
    ),
  );

/** What to compute from entities' pasts. Lengths of time are in milliseconds. */
export type HistoryPlan = Readonly<z.output<typeof historyPlanSchema>>;

export interface HistoryRequest {
  readonly roles: Roles;
  readonly windows?: readonly number[];
  /** Undefined for no features made from labels. */
  readonly labelDelay: number | undefined;
  /** Text columns whose values can be new to the first entity. */
  readonly categories: readonly string[];
}

/** The default features for these roles, or undefined if they allow none. */
export function planHistory(request: HistoryRequest): HistoryPlan | undefined {
  const { time, amount, label, entities, otherTimes } = request.roles;
  const windows = [...new Set(request.windows?.length ? request.windows : DEFAULT_WINDOWS)].sort((a, b) => a - b);
  const labelDelay = label === undefined ? undefined : request.labelDelay;
  const features = (time === undefined ? [] : entities).flatMap((entity, place) => {
    const others = new Set([...entities, ...(place === 0 ? request.categories : [])]);
    const partners = [...others].filter((column) => column !== entity).slice(0, MOST_PARTNERS);
    return featuresFor(entity, partners, windows, amount !== undefined, labelDelay !== undefined);
  });
  const [to, ...earlier] = time === undefined ? otherTimes : [time, ...otherTimes];
  const gaps = earlier.map((from) => ({ from, to }));
  if (features.length + gaps.length === 0) return undefined;
  const labels = labelDelay === undefined ? {} : { label, labelDelay };
  return { time, amount, ...labels, horizon: Math.max(...windows), features, gaps };
}

function featuresFor(entity: string, partners: string[], windows: number[], amounts: boolean, labels: boolean) {
  const horizon = Math.max(...windows);
  // Within an hour, most entities have too few payments for a mean or a rate to say anything.
  const long = windows.filter((window) => window >= Math.min(DAY, horizon));
  const recent = windows.at(-2);
  const over = (lengths: number[], ...measures: Measure[]): EntityFeature[] =>
    measures.flatMap((measure) => lengths.map((window) => ({ entity, measure, window })));
  return [
    ...over(windows, 'count'),
    ...over([horizon], 'seconds_since_last'),
    ...(amounts ? [...over(windows, 'sum'), ...over(long, 'mean', 'spread')] : []),
    ...(amounts ? over([horizon], 'ratio', 'deviation') : []),
    // A thief's own payments soon raise the plain mean.
    ...(amounts && recent ? [{ entity, measure: 'settled_ratio' as const, window: horizon, recent }] : []),
    ...partners.flatMap((partner) =>
      [...over([horizon], 'first'), ...over([long[0]], 'new')].map((feature) => ({ ...feature, partner })),
    ),
    ...(labels ? [...over(long, 'labelled', 'fraud_rate'), ...over([horizon], 'fraud_run', 'fraud_run_seconds')] : []),
    ...(labels && amounts ? over([horizon], 'fraud_run_mean') : []),
  ];
}

export function partnersOf(features: readonly EntityFeature[], entity: string): string[] {
  return [...new Set(features.flatMap((feature) => (feature.entity === entity ? (feature.partner ?? []) : [])))];
}

export function isFromLabels({ measure }: EntityFeature): boolean {
  return FROM_LABELS.includes(measure);
}

/** The columns whose values each have a history. */
export function entitiesOf({ features }: HistoryPlan): string[] {
  return [...new Set(features.map(({ entity }) => entity))];
}

/** Every text column that history reads: the entities and their partners. */
export function keyColumnsOf(plan: HistoryPlan): string[] {
  return [...new Set([...entitiesOf(plan), ...plan.features.flatMap(({ partner }) => partner ?? [])])];
}

/** Every column that the features are computed from, apart from the label. */
export function columnsOfPlan(plan: HistoryPlan): string[] {
  const ofPayments = plan.features.length > 0 ? [plan.time ?? [], plan.amount ?? []].flat() : [];
  return [...new Set([...ofPayments, ...keyColumnsOf(plan), ...plan.gaps.flatMap(({ from, to }) => [from, to])])];
}

/** Nothing this much older than a row can change its features, so it is the overlap that a shard needs. */
export function reachOf({ features, horizon, labelDelay = 0 }: HistoryPlan): number {
  const reaches = features.map((feature) => {
    if (isFromLabels(feature)) return feature.window + labelDelay;
    return feature.measure === 'new' ? feature.window + horizon : horizon;
  });
  return Math.max(0, ...reaches);
}

interface FeatureTraits {
  readonly name: string;
  /** The input column that reasons group it under. */
  readonly source: string;
  readonly fromLabels: boolean;
  /** Whether methods that measure distances should take its signed log1p. */
  readonly skewed: boolean;
}

export type HistoryFeature = FeatureTraits &
  (EntityFeature | { readonly measure: 'gap'; readonly from: string; readonly to: string });

/** The columns of the history matrix, in order. */
export function historyFeatures(plan: HistoryPlan): HistoryFeature[] {
  const ofEntities = plan.features.map((feature): HistoryFeature => {
    const { entity, measure, window, partner } = feature;
    const isWindowed = measure !== 'first' && !/^(seconds_since|fraud_run)/.test(measure);
    const name = [entity, measure, partner ?? [], isWindowed ? formatDuration(window) : []].flat().join('_');
    const source = OF_THE_AMOUNT.includes(measure) ? plan.amount : partner;
    const skewed = measure !== 'first' && measure !== 'fraud_rate';
    return { ...feature, name, source: source ?? entity, fromLabels: isFromLabels(feature), skewed };
  });
  const gaps = plan.gaps.map(({ from, to }): HistoryFeature => {
    const name = `seconds_from_${from}_to_${to}`;
    return { measure: 'gap', from, to, name, source: from, fromLabels: false, skewed: true };
  });
  return [...ofEntities, ...gaps];
}
