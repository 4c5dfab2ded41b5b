import { formatMoney, formatNumber, formatShare, formatValue } from '../../core/wording.js';

/** Money for a glance: the cents only where they matter. */
export function roundMoney(amount: number): string {
  return Math.abs(amount) >= 100 ? formatNumber(amount) : formatMoney(amount);
}

/** For a headline, where ten digits would not be taken in. */
export function moneyInWords(amount: number): string {
  if (Math.abs(amount) >= 1e9) return `${formatValue(amount / 1e9)} billion`;
  return Math.abs(amount) >= 1e6 ? `${formatValue(amount / 1e6)} million` : roundMoney(amount);
}

export function daysText(days: number): string {
  return days < 2 ? `${formatValue(days * 24)} hours` : `${formatValue(days)} days`;
}

export function shareOf(part: number, whole: number): string {
  return formatShare(whole > 0 ? part / whole : 0);
}

/** A time as its column spells it, cut to the minute where it is a date. */
export function timeText(time: string | number): string {
  return typeof time === 'number' ? formatNumber(time) : time.slice(0, 16).replace('T', ' ').replace(' 00:00', '');
}

/** "trees 100, depth 6". */
export function settingsText(settings: Readonly<Record<string, unknown>>): string {
  return Object.entries(settings)
    .map(([name, value]) => `${name} ${settingText(value)}`)
    .join(', ');
}

export function settingText(value: unknown): string {
  if (typeof value === 'number') return formatValue(value);
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}

export function componentLabel(index: number, explainedRatio: number): string {
  return `Component ${index + 1} (${formatShare(explainedRatio)} of the variance)`;
}

export function clusterName(cluster: number): string {
  return cluster < 0 ? 'Noise' : `Cluster ${cluster}`;
}
