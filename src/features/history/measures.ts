import * as z from 'zod';
import { formatDuration } from '../../core/time.js';

interface MeasureTraits {
  /** Labels are `settled` once the label delay has passed, and `known` as soon as they arrive. */
  readonly labels?: 'settled' | 'known';
  /** `needed` for a measure of past amounts, and `judged` for one that holds the payment's own against them. */
  readonly amount?: 'needed' | 'judged';
  /** Whether it is about the values of a second column. */
  readonly hasPartner?: boolean;
  /** Whether it looks back over the whole horizon, so that its name has no window. */
  readonly isUnwindowed?: boolean;
  /** Whether, with `as`, it adds up the entity's payments in both columns. */
  readonly isBothWays?: boolean;
  /** Whether it lies between 0 and 1, so that no method needs its logarithm. */
  readonly isShare?: boolean;
  /** Whether the kernel's cursors must total more for it than counts and sums. */
  readonly isDetailed?: boolean;
}

/** What checkout may report of a payment. Each is a measure too, which outcome-logs.ts counts. */
export const PAYMENT_OUTCOMES = [
  'declined',
  'refunded',
  'challenge_passed',
  'challenge_failed',
  'dispute_won',
] as const;

export type PaymentOutcome = (typeof PAYMENT_OUTCOMES)[number];

export function isOutcome(name: string): name is PaymentOutcome {
  return PAYMENT_OUTCOMES.includes(name as PaymentOutcome);
}

/** Each is computed in assembly/history/measures.ts, worded in describe.ts and defined in docs/history.md. */
const DECLARED = {
  count: {},
  sum: { amount: 'needed' },
  mean: { amount: 'needed' },
  spread: { amount: 'needed', isDetailed: true },
  ratio: { amount: 'judged', isDetailed: true },
  settled_ratio: { amount: 'judged', isDetailed: true },
  deviation: { amount: 'judged', isDetailed: true },
  share_of_sum: { amount: 'judged', isDetailed: true },
  previous_amount: { amount: 'needed', isUnwindowed: true },
  previous_ratio: { amount: 'judged', isUnwindowed: true },
  peak_ratio: { amount: 'needed', isUnwindowed: true, isDetailed: true },
  seconds_since_last: { isUnwindowed: true },
  seconds_since_first: { isUnwindowed: true },
  seconds_since_same: { hasPartner: true, isUnwindowed: true },
  first: { hasPartner: true, isUnwindowed: true, isShare: true },
  new: { hasPartner: true, isDetailed: true },
  distinct: { hasPartner: true },
  variety: { hasPartner: true, isShare: true },
  count_with: { hasPartner: true },
  share_with: { hasPartner: true, isShare: true },
  known_frauds: { labels: 'known', isDetailed: true },
  labelled: { labels: 'settled' },
  frauds: { labels: 'settled' },
  frauds_both_ways: { labels: 'settled', isBothWays: true },
  fraud_rate: { labels: 'settled', isShare: true },
  fraud_run: { labels: 'settled', isUnwindowed: true },
  fraud_run_seconds: { labels: 'settled', isUnwindowed: true },
  fraud_run_mean: { labels: 'settled', amount: 'needed', isUnwindowed: true },
} as const satisfies Record<string, MeasureTraits>;

export type KernelMeasure = keyof typeof DECLARED;
export type Measure = KernelMeasure | PaymentOutcome;

export const MEASURES: Readonly<Record<Measure, MeasureTraits>> = {
  ...DECLARED,
  ...(Object.fromEntries(PAYMENT_OUTCOMES.map((outcome) => [outcome, {}])) as Record<PaymentOutcome, MeasureTraits>),
};
export const MEASURE_NAMES = Object.keys(MEASURES) as Measure[];

export const entityFeatureSchema = z
  .object({
    entity: z.string(),
    /** Another column that names the same accounts. The feature is then of the payments that name the entity there. */
    as: z.string().optional(),
    measure: z.enum(MEASURE_NAMES),
    window: z.number().positive(),
    partner: z.string().optional(),
    /** For `settled_ratio`: the latest stretch of the window, which its mean leaves out. */
    recent: z.number().positive().optional(),
    /** For one that a rule added to a model's plan: its name as the rule spells it. */
    askedAs: z.string().optional(),
  })
  .refine(({ measure, partner }) => Boolean(MEASURES[measure].hasPartner) === (partner !== undefined));

export type EntityFeature = z.output<typeof entityFeatureSchema>;

/** The column whose logs a feature reads. */
export function logColumnOf({ entity, as }: EntityFeature): string {
  return as ?? entity;
}

/** That column, and the entity's own too for a measure of both. */
export function logColumnsOf(feature: EntityFeature): string[] {
  return MEASURES[feature.measure].isBothWays ? [logColumnOf(feature), feature.entity] : [logColumnOf(feature)];
}

/** What rules and exports call a feature. */
export function featureName({ entity, as, measure, partner, window, askedAs }: EntityFeature): string {
  if (askedAs !== undefined) return askedAs;
  const length = MEASURES[measure].isUnwindowed ? [] : formatDuration(window);
  return [entity, as === undefined ? [] : ['as', as], measure, partner ?? [], length].flat().join('_');
}
