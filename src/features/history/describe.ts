import { countOf, countOfValues, formatMoney, formatNumber, formatShare } from '../../core/wording.js';
import { againstUsual, type Statement } from '../statement.js';
import { describeMirrored } from './describe-mirrored.js';
import type { Measure } from './measures.js';
import {
  inSeconds,
  isAlike,
  itsMean,
  itsPayments,
  lasting,
  type Reading,
  type RowReadings,
  stating,
  tenths,
  theAmount,
  timesOrShare,
  type Wording,
  within,
} from './phrases.js';
import type { HistoryFeature } from './plan.js';

/** One payment differs from the next by chance, so only this factor makes a reason of it. */
const FAR = 2;

const firstMeeting: Wording = (feature, row) => {
  const { entity, partner } = feature;
  if (row.count(entity)?.value === 1) return asNewcomer(entity, row);
  const text = `this ${entity} has not been seen with this ${partner} ${within(feature)}`;
  return { fact: `first ${[entity, partner].sort()}`, text };
};

const timesItsMean: Wording = (feature, row) => {
  const { value, recent } = feature;
  if (isAlike(value, 1)) return undefined;
  const aside = recent ? `, ignoring its other payments in the last ${lasting(recent)}` : '';
  return stating(feature, `${theAmount(row)} is ${timesOrShare(value)} ${itsMean(feature)}${aside}`);
};

const itsFrauds: Wording = (feature) => {
  const { entity, measure, value, window } = feature;
  const when = measure !== 'known_frauds' ? `in its latest ${lasting(window)} of labels` : within(feature);
  return value > 0
    ? { fact: `frauds ${value}`, text: `this ${entity} has ${countOf(value, 'known fraud')} ${when}` }
    : undefined;
};

const itsOutcomes =
  (what: string): Wording =>
  (feature) =>
    feature.value > 0
      ? stating(feature, `this ${feature.entity} has ${countOf(feature.value, what)} ${within(feature)}`)
      : undefined;

const WORDINGS: Record<Measure, Wording> = {
  count(feature) {
    const { entity, value, usual } = feature;
    if (value > Math.max(1, usual)) {
      const payments = `this ${entity} has ${countOf(value, 'payment')} ${within(feature)}`;
      return stating(feature, payments + againstUsual(formatNumber(usual)));
    }
    if (value > 1 || !(usual >= 2)) return undefined;
    return stating(
      feature,
      `this ${entity} has no other payment ${within(feature)}${againstUsual(formatNumber(usual - 1))}`,
    );
  },
  sum(feature, row) {
    const { value, usual } = feature;
    if (isAlike(value, row.amount)) return row.largeAmount();
    if (value <= usual || isAlike(value, usual)) return undefined;
    return stating(
      feature,
      `${itsPayments(feature, row)} total ${formatMoney(value)}${againstUsual(formatMoney(usual))}`,
    );
  },
  mean(feature, row) {
    const { value, usual } = feature;
    if (isAlike(value, row.amount)) return row.largeAmount();
    if (isAlike(value, usual)) return undefined;
    return stating(
      feature,
      `${itsPayments(feature, row)} average ${formatMoney(value)}${againstUsual(formatMoney(usual))}`,
    );
  },
  spread(feature, row) {
    const { entity, value, usual, window } = feature;
    if (value <= usual || isAlike(value, usual)) return undefined;
    // Where most entities pay once, any spread shows above all that this one paid again.
    const count = row.count(entity, window);
    if (count && count.usual <= 1) return WORDINGS.count(count, row);
    const vary = `${itsPayments(feature, row)} vary by ${formatMoney(value)} (standard deviation)`;
    return stating(feature, vary + againstUsual(formatMoney(usual)));
  },
  ratio: timesItsMean,
  settled_ratio: timesItsMean,
  deviation(feature, row) {
    const { value } = feature;
    if (Math.abs(value) <= 1) return undefined;
    const distance = `${tenths(Math.abs(value))} standard deviations ${value < 0 ? 'below' : 'above'}`;
    return stating(feature, `${theAmount(row)} is ${distance} ${itsMean(feature)}`);
  },
  share_of_sum(feature, row) {
    const { entity, value, usual } = feature;
    if (value <= usual || isAlike(value, usual) || value === 1) return undefined;
    return stating(
      feature,
      `${theAmount(row)} is ${formatShare(value)} of what this ${entity} paid ${within(feature)}`,
    );
  },
  previous_amount(feature) {
    const { entity, value, usual } = feature;
    if (value < FAR * usual && value > usual / FAR) return undefined;
    return stating(
      feature,
      `this ${entity}'s last payment was ${formatMoney(value)}${againstUsual(formatMoney(usual))}`,
    );
  },
  previous_ratio(feature, row) {
    const { entity, value } = feature;
    if (value === 1) return stating(feature, `${theAmount(row)} repeats this ${entity}'s last payment`);
    if (value < FAR && value > 1 / FAR) return undefined;
    return stating(feature, `${theAmount(row)} is ${timesOrShare(value)} this ${entity}'s last payment`);
  },
  peak_ratio(feature) {
    const { entity, value, usual } = feature;
    if (value < FAR || value <= usual || isAlike(value, usual)) return undefined;
    const mean = `its mean ${within(feature)}`;
    return stating(feature, `one of this ${entity}'s latest payments was ${timesOrShare(value)} ${mean}`);
  },
  seconds_since_first(feature, row) {
    const { entity, value, usual } = feature;
    if (value === 0) return asNewcomer(entity, row);
    if (value * FAR > usual) return undefined;
    const age = `this ${entity}'s first payment ${within(feature)} was only ${inSeconds(value)} earlier`;
    return stating(feature, age + againstUsual(inSeconds(usual)));
  },
  seconds_since_last(feature) {
    const { entity, value, usual } = feature;
    if (isAlike(value, usual)) return undefined;
    // Where times have no clock, payments with one time can be hours apart.
    const when = value === 0 ? 'has the same time' : `was ${inSeconds(value)} earlier`;
    return stating(feature, `this ${entity}'s last payment ${when}${againstUsual(`gap of ${inSeconds(usual)}`)}`);
  },
  seconds_since_same(feature) {
    const { entity, partner, value, usual } = feature;
    if (value * FAR > usual) return undefined;
    const when = value === 0 ? 'has the same time' : `was only ${inSeconds(value)} earlier`;
    const text = `this ${entity}'s last payment with this ${partner} ${when}`;
    return { fact: `seconds_since_last ${value}`, text: text + againstUsual(`gap of ${inSeconds(usual)}`) };
  },
  first: (feature, row) => (feature.value === 1 ? firstMeeting(feature, row) : undefined),
  share_with(feature, row) {
    const { entity, partner, value, usual } = feature;
    if (value === 0) return firstMeeting(feature, row);
    if (value * FAR > usual) return undefined;
    const share = `only ${formatShare(value)} of this ${entity}'s earlier payments ${within(feature)} had this ${partner}`;
    return stating(feature, share + againstUsual(formatShare(usual)));
  },
  count_with(feature, row) {
    const { entity, partner, value, usual } = feature;
    if (value === 1) return usual > 1 ? firstMeeting(feature, row) : undefined;
    if (value <= usual) return undefined;
    const payments = `this ${entity} has ${countOf(value, 'payment')} with this ${partner} ${within(feature)}`;
    return { fact: `count ${value}`, text: payments + againstUsual(formatNumber(usual)) };
  },
  variety(feature, row) {
    const { entity, partner, value, usual, window } = feature;
    const count = row.count(entity, window)?.value;
    if (!count || value === 0 || isAlike(value, usual) || count === 1) return undefined;
    const values = countOfValues(Math.round(value * count), `${partner}`, 'different');
    const text = `${itsPayments(feature, row)} have ${value < usual ? 'only ' : ''}${values}`;
    return stating(feature, text + againstUsual(formatNumber(tenths(usual * count))));
  },
  distinct(feature) {
    const { entity, partner, value, usual } = feature;
    if (value <= Math.max(1, usual) || isAlike(value, usual)) return undefined;
    const values = `this ${entity} has ${countOfValues(value, `${partner}`, 'different')} ${within(feature)}`;
    return stating(feature, values + againstUsual(formatNumber(usual)));
  },
  new(feature) {
    const { entity, partner, value, usual } = feature;
    if (value <= Math.max(1, usual)) return undefined;
    const values = `this ${entity} has ${countOfValues(value, `${partner}`, 'new')} ${within(feature)}`;
    return stating(feature, values + againstUsual(formatNumber(usual)));
  },
  labelled: ({ entity }, row) => asNewcomer(entity, row),
  frauds: itsFrauds,
  frauds_both_ways: itsFrauds,
  known_frauds: itsFrauds,
  declined: itsOutcomes('declined payment'),
  refunded: itsOutcomes('refunded payment'),
  challenge_passed: itsOutcomes('passed challenge'),
  challenge_failed: itsOutcomes('failed challenge'),
  dispute_won: itsOutcomes('won dispute'),
  fraud_rate(feature) {
    const { entity, value, usual, window } = feature;
    if (value <= usual || value === 0) return undefined;
    const rate = `${formatShare(value)} of this ${entity}'s payments were fraud in its latest ${lasting(window)} of labels`;
    return stating(feature, rate + againstUsual(formatShare(usual)));
  },
  fraud_run(feature) {
    const { entity, value } = feature;
    if (value === 0) return undefined;
    const payments = value === 1 ? 'labelled payment was' : `${value} labelled payments were`;
    return stating(feature, `this ${entity}'s last ${payments} fraud`);
  },
  fraud_run_mean: (feature) =>
    stating(feature, `this ${feature.entity} is on a run of frauds that average ${formatMoney(feature.value)}`),
  fraud_run_seconds: (feature) =>
    stating(feature, `this ${feature.entity} is on a run of frauds that began ${inSeconds(feature.value)} earlier`),
};

/** Many features of an entity with no past say only that. */
function asNewcomer(entity: string, row: RowReadings): Statement | undefined {
  const count = row.count(entity);
  return count?.value === 1 ? WORDINGS.count(count, row) : undefined;
}

/** One feature's value as a reason, or nothing if it would not be one to an analyst. It names no entity's value. */
export function describeHistory(feature: HistoryFeature & Reading, row: RowReadings): Statement | undefined {
  const { value, usual } = feature;
  const blank = (feature.measure === 'gap' ? [feature.from, feature.to] : [feature.entity]).find(row.isBlank);
  if (blank !== undefined) return { fact: blank, text: `${blank} is missing` };
  if (feature.measure !== 'gap') {
    if (feature.as !== undefined) return describeMirrored(feature, row);
    return Number.isNaN(value) ? asNewcomer(feature.entity, row) : WORDINGS[feature.measure](feature, row);
  }
  if (Number.isNaN(value) || isAlike(value, usual)) return undefined;
  const gap = (seconds: number): string => `${inSeconds(Math.abs(seconds))} ${seconds < 0 ? 'before' : 'after'}`;
  return { fact: feature.name, text: `${feature.to} is ${gap(value)} ${feature.from}${againstUsual(gap(usual))}` };
}
