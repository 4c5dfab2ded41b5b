import { DAY, HOUR, MINUTE, SECOND } from '../../core/time.js';
import { countOf, formatMoney } from '../../core/wording.js';
import type { EntityFeature, HistoryFeature } from './plan.js';

const UNITS = [
  [DAY, 'day'],
  [HOUR, 'hour'],
  [MINUTE, 'minute'],
  [SECOND, 'second'],
] as const;

const tenths = (value: number): number => Math.round(value * 10) / 10;

function inUnits(milliseconds: number): [count: number, unit: string] {
  const [length, unit] = UNITS.find(([length]) => milliseconds >= length) ?? UNITS[UNITS.length - 1];
  return [tenths(milliseconds / length), unit];
}

/** "1 hour", "2.5 days". */
function lasting(milliseconds: number): string {
  const [count, unit] = inUnits(milliseconds);
  return `${count} ${unit}${count === 1 ? '' : 's'}`;
}

/** One feature's value in an analyst's words. `amount` is the row's own. It names no entity's value. */
export function describeHistory(feature: HistoryFeature, value: number, amount = Number.NaN): string {
  if (feature.measure !== 'gap') {
    return Number.isNaN(value) ? describeMissing(feature) : describeValue(feature, value, amount);
  }
  if (Number.isNaN(value)) return `${feature.from} or ${feature.to} is missing`;
  return `${feature.to} is ${lasting(Math.abs(value) * SECOND)} ${value < 0 ? 'before' : 'after'} ${feature.from}`;
}

function describeMissing({ entity, measure, window }: EntityFeature): string {
  const within = `within ${lasting(window)}`;
  if (measure === 'fraud_rate') return `this ${entity} has no labelled payments ${within}`;
  if (measure.startsWith('fraud_run_')) return `this ${entity} has no current run of frauds`;
  if (measure === 'seconds_since_last') return `this ${entity} has no earlier payment ${within}`;
  return `too little is known of this ${entity} ${within}`;
}

function describeValue(feature: EntityFeature, value: number, amount: number): string {
  const { entity, measure, window, partner, recent = 0 } = feature;
  const within = `within ${lasting(window)}`;
  const its = `this ${entity}'s ${inUnits(window).join('-')}`;
  const subject = Number.isNaN(amount) ? 'the amount' : `amount ${formatMoney(amount)}`;
  const timesMean = `${subject} is ${value.toFixed(value < 1 ? 2 : 1)} times ${its} mean`;
  switch (measure) {
    case 'count':
      return `this ${entity} has ${countOf(value, 'payment')} ${within}`;
    case 'sum':
      return `this ${entity}'s payments total ${formatMoney(value)} ${within}`;
    case 'mean':
      return `${its} mean amount is ${formatMoney(value)}`;
    case 'spread':
      return `${its} amounts have a standard deviation of ${formatMoney(value)}`;
    case 'ratio':
      return timesMean;
    case 'settled_ratio':
      return `${timesMean}, other payments of the last ${lasting(recent)} aside`;
    case 'deviation':
      return `${subject} is ${tenths(Math.abs(value))} standard deviations ${value < 0 ? 'below' : 'above'} ${its} mean`;
    case 'seconds_since_last':
      return `this ${entity}'s last payment was ${lasting(value * SECOND)} earlier`;
    case 'first':
      return `this ${entity} has ${value ? 'not ' : ''}been seen with this ${partner} ${within}`;
    case 'new':
      return `this ${entity} has ${countOf(value, `new ${partner} value`)} ${within}`;
    case 'labelled':
      return `this ${entity} has ${countOf(value, 'payment')} in its latest ${lasting(window)} of labels`;
    case 'fraud_rate':
      return `${tenths(value * 100)}% of this ${entity}'s payments were fraud in its latest ${lasting(window)} of labels`;
    case 'fraud_run':
      if (value === 0) return `this ${entity} has no current run of frauds`;
      return `this ${entity}'s last ${value === 1 ? 'labelled payment was' : `${value} labelled payments were`} fraud`;
    case 'fraud_run_mean':
      return `this ${entity}'s run of frauds has a mean amount of ${formatMoney(value)}`;
    case 'fraud_run_seconds':
      return `this ${entity}'s run of frauds began ${lasting(value * SECOND)} earlier`;
  }
}
