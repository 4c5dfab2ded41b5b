import { distinct } from '../../core/arrays.js';
import { DAY } from '../../core/time.js';
import type { EntityFeature, Measure, PaymentOutcome } from './measures.js';

/** From this length, a window shows an entity's habits. */
const HABIT = 30 * DAY;
const FEWEST_LONG_WINDOWS = 2;

/** The lengths that each kind of measure is taken over. */
export interface Windows {
  readonly all: readonly number[];
  /** Within a short window, most entities have too few payments for a mean or a rate to say anything. */
  readonly long: readonly number[];
  readonly habits: readonly number[];
  readonly horizon: number;
}

export function windowsOf(lengths: readonly number[]): Windows {
  const all = distinct(lengths);
  const horizon = Math.max(...all);
  const from = (least: number) => all.filter((window) => window >= Math.min(least, horizon));
  return { all, long: from(Math.min(DAY, all.at(-FEWEST_LONG_WINDOWS) ?? DAY)), habits: from(HABIT), horizon };
}

function over(subject: Omit<EntityFeature, 'measure' | 'window'>, lengths: readonly number[], ...measures: Measure[]) {
  return measures.flatMap((measure) => lengths.map((window): EntityFeature => ({ ...subject, measure, window })));
}

/** What every run computes of an entity. */
export function basicFeatures(entity: string, partners: readonly string[], windows: Windows): EntityFeature[] {
  const { all, long, habits, horizon } = windows;
  return [
    ...over({ entity }, all, 'count'),
    ...over({ entity }, [horizon], 'seconds_since_last'),
    ...over({ entity }, all, 'sum'),
    ...over({ entity }, long, 'mean', 'spread'),
    ...over({ entity }, habits, 'ratio', 'deviation'),
    // A thief's own payments soon raise the plain mean.
    ...habits.flatMap((window) => {
      const recent = all.findLast((shorter) => shorter < window);
      return recent ? over({ entity, recent }, [window], 'settled_ratio') : [];
    }),
    ...partners.flatMap((partner) => [
      ...over({ entity, partner }, [horizon], 'first'),
      ...over({ entity, partner }, [long[0]], 'new'),
    ]),
    ...over({ entity }, long, 'labelled', 'fraud_rate'),
    ...over({ entity }, [horizon], 'fraud_run', 'fraud_run_seconds', 'fraud_run_mean'),
  ];
}

/** What is worth computing only where labels can show whether it helps. */
export function furtherFeatures(
  entity: string,
  others: readonly string[],
  categories: readonly string[],
  { long, habits, horizon }: Windows,
): EntityFeature[] {
  return [
    ...over({ entity }, [horizon], 'seconds_since_first', 'previous_amount', 'previous_ratio'),
    ...others.flatMap((partner) => over({ entity, partner }, [horizon], 'distinct', 'variety', 'count_with')),
    ...categories.flatMap((partner) => over({ entity, partner }, [horizon], 'distinct', 'share_with')),
    ...over({ entity }, habits, 'frauds'),
    ...over({ entity }, long.slice(1), 'known_frauds'),
  ];
}

/** Signs that a thief has begun: a large payment of late, and a quick return to the same merchant, device or category. */
export function payerFeatures(entity: string, partners: readonly string[], { horizon }: Windows): EntityFeature[] {
  return [
    ...over({ entity }, [horizon], 'peak_ratio'),
    ...partners.flatMap((partner) => over({ entity, partner }, [horizon], 'seconds_since_same')),
  ];
}

/** What became of an entity's payments: just now, as in an attack, and over its whole past. */
export function outcomeFeatures(
  entity: string,
  outcomes: readonly PaymentOutcome[],
  { all, long, horizon }: Windows,
): EntityFeature[] {
  return over({ entity }, [...new Set([all[0], long[0], horizon])], ...outcomes);
}

/** An account's payments in the other direction: fan-in and fan-out, money passed on, and money sent back. */
export function mirroredFeatures(entity: string, as: string, { long, habits, horizon }: Windows): EntityFeature[] {
  return [
    ...over({ entity, as }, long, 'count'),
    ...over({ entity, as }, [...new Set([long[0], horizon])], 'sum', 'share_of_sum'),
    ...over({ entity, as }, [horizon], 'mean', 'seconds_since_last', 'previous_amount', 'previous_ratio'),
    ...over({ entity, as, partner: entity }, [horizon], 'distinct', 'variety', 'count_with'),
    ...over({ entity, as }, habits, 'frauds_both_ways', 'fraud_rate', 'known_frauds'),
  ];
}
