import { countOf, countOfValues, formatMoney, formatNumber, formatShare } from '../../core/wording.js';
import { againstUsual } from '../statement.js';
import { inSeconds, isAlike, lasting, theAmount, timesOrShare, type Wording, within } from './phrases.js';

/** Words a feature of an account's payments in the other direction: "as receiver, this sender has…". */
export const describeMirrored: Wording = (feature, row) => {
  const { entity, measure, value } = feature;
  if (measure === 'frauds_both_ways' && value > 0) {
    return {
      fact: `frauds ${value}`,
      text: `this ${entity} has been on either side of ${countOf(value, 'known fraud')}`,
    };
  }
  const text = Number.isNaN(feature.value) ? undefined : textOf(feature, row);
  return text === undefined
    ? undefined
    : { fact: `as ${feature.as} ${feature.measure} ${feature.value}`, text: `as ${feature.as}, ${text}` };
};

function textOf(...[feature, row]: Parameters<Wording>): string | undefined {
  const { entity, as, partner, measure, value, usual, window } = feature;
  const it = `this ${entity}`;
  const isHigh = value > usual && !isAlike(value, usual);
  const ifHigh = (text: string, format: (value: number) => string) =>
    isHigh ? text + againstUsual(format(usual)) : undefined;
  switch (measure) {
    case 'count':
      return ifHigh(`${it} has ${countOf(value, 'payment')} ${within(feature)}`, formatNumber);
    case 'sum':
      return ifHigh(`${it} has payments of ${formatMoney(value)} in all ${within(feature)}`, formatMoney);
    case 'distinct':
      return ifHigh(`${it} has ${countOfValues(value, `${partner}`, 'different')} ${within(feature)}`, formatNumber);
    case 'count_with':
      if (value === 0 || partner !== entity) return undefined;
      return `${it} has ${countOf(value, 'payment')} with this ${as} ${within(feature)}, so money goes back`;
    case 'share_of_sum':
      if (!isAlike(value, 1)) return undefined;
      return `${it} has moved about as much ${within(feature)}: ${theAmount(row)} is ${timesOrShare(value)} it`;
    case 'previous_ratio':
      if (!isAlike(value, 1)) return undefined;
      return `${it} last moved about as much: ${theAmount(row)} is ${timesOrShare(value)} it`;
    case 'seconds_since_last':
      if (value >= usual || isAlike(value, usual)) return undefined;
      return `${it} had a payment ${inSeconds(value)} earlier${againstUsual(`gap of ${inSeconds(usual)}`)}`;
    case 'frauds':
    case 'known_frauds':
      return value > 0 ? `${it} has ${countOf(value, 'known fraud')}` : undefined;
    case 'fraud_rate':
      return ifHigh(
        `${formatShare(value)} of ${it}'s payments were fraud in its latest ${lasting(window)} of labels`,
        formatShare,
      );
    default:
      return undefined;
  }
}
