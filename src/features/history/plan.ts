import * as z from 'zod';
import { groupBy } from '../../core/arrays.js';
import { type Roles, rolesSchema } from '../../core/schema.js';
import { DAY, HOUR } from '../../core/time.js';
import {
  type EntityFeature,
  entityFeatureSchema,
  featureName,
  isOutcome,
  logColumnOf,
  logColumnsOf,
  MEASURES,
  type PaymentOutcome,
} from './measures.js';
import {
  basicFeatures,
  furtherFeatures,
  mirroredFeatures,
  outcomeFeatures,
  payerFeatures,
  windowsOf,
} from './offered.js';

export const DEFAULT_WINDOWS = [HOUR, DAY, 7 * DAY, 30 * DAY];
/** The kernel counts an entity's first uses in the four lanes of one vector. */
const MOST_PARTNERS = 4;
/** With `simultaneous`, a payment's past is read so many milliseconds before it. */
const BLIND_SPOT = 0.5;

export const historyPlanSchema = z
  .object({
    time: z.string().optional(),
    amount: z.string().optional(),
    label: z.string().optional(),
    labelDelay: z.number().min(0).optional(),
    /** How far back the measures with no window look. "First use" means first within it. */
    horizon: z.number().positive(),
    /** Whether payments with the same time are hidden from each other, since their order says nothing. */
    simultaneous: z.boolean().optional(),
    /** Partners whose values are taken exactly, though they have no history here. A category's spelling may vary. */
    ids: z.array(z.string()).optional(),
    /** Present where past payments' outcomes are read, with the column that marks declines if there is one. */
    outcomes: rolesSchema.pick({ declined: true }).optional(),
    features: z.array(entityFeatureSchema),
    /** Pairs of time columns. */
    gaps: z.array(z.object({ from: z.string(), to: z.string() })),
  })
  .refine(({ time, features }) => features.length === 0 || (time !== undefined && fitsKernel(features)));

/** What to compute from entities' pasts. Lengths of time are in milliseconds. */
export type HistoryPlan = Readonly<z.output<typeof historyPlanSchema>>;

export interface HistoryRequest {
  readonly roles: Roles;
  readonly windows?: readonly number[];
  /** Undefined for no features made from labels. */
  readonly labelDelay: number | undefined;
  /** Text columns whose values can be new to the first entity. */
  readonly categories: readonly string[];
  readonly simultaneous?: boolean;
  /** Asks for the features that are worth computing only where labels can show whether they help. */
  readonly further?: FurtherHistory;
}

export interface FurtherHistory {
  /** Two entities that name the same accounts, such as sender and receiver. */
  readonly parties?: readonly [string, string];
  /** Whether frauds are known to be reported before the label delay has passed. */
  readonly hasEarlyLabels?: boolean;
  /** Those that the past payments report, as checkout then will. */
  readonly outcomes?: readonly PaymentOutcome[];
}

/** The default features for these roles, or undefined if they allow none. */
export function planHistory(request: HistoryRequest): HistoryPlan | undefined {
  const { roles, further } = request;
  const { entities } = roles;
  const windows = windowsOf(request.windows?.length ? request.windows : DEFAULT_WINDOWS);
  const offered = entities.flatMap((entity, place) => {
    const others = new Set([...entities, ...(place === 0 ? request.categories : [])]);
    const partners = [...others].filter((column) => column !== entity).slice(0, MOST_PARTNERS);
    const basic = basicFeatures(entity, partners, windows);
    if (!further) return basic;
    const [ids, categories] = [true, false].map((isId) => partners.filter((each) => entities.includes(each) === isId));
    const as = further.parties?.includes(entity) ? further.parties.find((party) => party !== entity) : undefined;
    const mirrored = as === undefined ? [] : mirroredFeatures(entity, as, windows);
    return [
      ...basic,
      ...furtherFeatures(entity, ids, categories, windows),
      ...(place === 0 ? payerFeatures(entity, partners, windows) : []),
      ...mirrored,
      ...outcomeFeatures(entity, further.outcomes ?? [], windows),
    ];
  });
  const inTime = offered.filter(({ measure }) => MEASURES[measure].labels !== 'known' || further?.hasEarlyLabels);
  const plan = planOf(request, windows.horizon, inTime);
  return plan.features.length + plan.gaps.length > 0 ? plan : undefined;
}

/** A plan of those `wanted` features that the roles allow, and of the gaps between its times. */
export function planOf(
  { roles, simultaneous, ...request }: Pick<HistoryRequest, 'roles' | 'labelDelay' | 'simultaneous'>,
  horizon: number,
  wanted: readonly EntityFeature[],
): HistoryPlan {
  const { time, amount, label, otherTimes } = roles;
  const labelDelay = label === undefined ? undefined : request.labelDelay;
  const features = wanted.filter(({ measure }) => {
    const needs = MEASURES[measure];
    return time !== undefined && !(needs.labels && labelDelay === undefined) && !(needs.amount && amount === undefined);
  });
  const [to, ...earlier] = time === undefined ? otherTimes : [time, ...otherTimes];
  const gaps = earlier.map((from) => ({ from, to }));
  const labels = labelDelay === undefined ? {} : { label, labelDelay };
  return {
    time,
    amount,
    ...labels,
    ...outcomesRead(features, roles),
    ...(simultaneous && { simultaneous }),
    horizon,
    features,
    gaps,
  };
}

/** The part of a plan that lets `features` count outcomes, if any does. */
export function outcomesRead(
  features: readonly EntityFeature[],
  { declined }: Roles,
): Pick<HistoryPlan, 'outcomes'> | undefined {
  return features.some(({ measure }) => isOutcome(measure)) ? { outcomes: declined ? { declined } : {} } : undefined;
}

/** Whether each column's logs serve at most one other party, and count the first uses of few enough partners. */
export function fitsKernel(features: readonly EntityFeature[]): boolean {
  return [...groupBy(features, logColumnOf)].every(([column, own]) => {
    const firstUses = new Set(own.flatMap(({ measure, partner }) => (measure === 'new' ? [partner] : [])));
    const parties = new Set(own.flatMap(({ entity, as }) => (as === undefined ? [] : entity)));
    return firstUses.size <= MOST_PARTNERS && parties.size <= 1 && !parties.has(column);
  });
}

export function blindSpotOf({ simultaneous }: HistoryPlan): number {
  return simultaneous ? BLIND_SPOT : 0;
}

/** The columns whose values each have a history. */
export function entitiesOf({ features }: HistoryPlan): string[] {
  return [...new Set(features.flatMap(logColumnsOf))];
}

/** The other column whose values are looked up among this one's, if there is one. */
export function otherPartyOf({ features }: HistoryPlan, column: string): string | undefined {
  return features.find(({ as }) => as === column)?.entity;
}

/** The logs that a payment reads: in each `column`, that of its own value of `keyColumn`. It joins those where the two are one. */
export function logsRead(plan: HistoryPlan): { column: string; keyColumn: string }[] {
  return entitiesOf(plan).flatMap((column) =>
    [column, otherPartyOf(plan, column) ?? []].flat().map((keyColumn) => ({ column, keyColumn })),
  );
}

/** Every text column that history reads: the entities and their partners. */
export function keyColumnsOf(plan: HistoryPlan): string[] {
  return [
    ...new Set([...entitiesOf(plan), ...plan.features.flatMap(({ entity, partner }) => [entity, partner ?? entity])]),
  ];
}

/** A plan with only some of its features. One of the `entities` that is left as a mere partner is still taken exactly. */
export function narrowedTo(plan: HistoryPlan, features: EntityFeature[], entities: readonly string[]): HistoryPlan {
  const ids = keyColumnsOf({ ...plan, features }).filter((column) => entities.includes(column));
  return { ...plan, features, ids };
}

/** Every column that the features are computed from, apart from the label. */
export function columnsOfPlan(plan: HistoryPlan): string[] {
  const ofPayments = plan.features.length > 0 ? [plan.time ?? [], plan.amount ?? []].flat() : [];
  return [...new Set([...ofPayments, ...keyColumnsOf(plan), ...plan.gaps.flatMap(({ from, to }) => [from, to])])];
}

/** Nothing this much older than a row can change its features, so it is the overlap that a shard needs. */
export function reachOf(plan: HistoryPlan): number {
  const { features, horizon, labelDelay = 0 } = plan;
  const reaches = features.map(({ measure, window }) => {
    if (MEASURES[measure].labels === 'settled') return window + labelDelay;
    return measure === 'new' ? window + horizon : window;
  });
  return Math.max(0, ...reaches) + Math.ceil(blindSpotOf(plan));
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
    const { labels, amount, isShare } = MEASURES[feature.measure];
    const source =
      (amount === 'judged' ? plan.amount : feature.as === undefined ? feature.partner : undefined) ?? feature.entity;
    return { ...feature, name: featureName(feature), source, fromLabels: labels !== undefined, skewed: !isShare };
  });
  const gaps = plan.gaps.map(({ from, to }): HistoryFeature => {
    const name = `seconds_from_${from}_to_${to}`;
    return { measure: 'gap', from, to, name, source: from, fromLabels: false, skewed: true };
  });
  return [...ofEntities, ...gaps];
}
