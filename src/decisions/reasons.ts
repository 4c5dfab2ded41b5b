import { sumOver } from '../core/arrays.js';
import { maskCardNumbers } from '../core/card-numbers.js';
import { formatMoney, formatValue } from '../core/wording.js';
import type { ReadValue } from '../features/encode.js';
import { derive, type Encoder, type Encoding, layoutOf, slotFinder } from '../features/encoder.js';
import { describeHistory } from '../features/history/describe.js';
import { type HistoryPlan, historyFeatures } from '../features/history/plan.js';

export interface Reason {
  /** The input column that it comes from. */
  readonly column: string;
  /** How much that column, through all of its features, added to the score. */
  readonly contribution: number;
  readonly text: string;
}

export interface ReasonWriter {
  /** The input columns that contributions are grouped under. */
  readonly columns: readonly string[];
  /** Sums one row's contributions by column. */
  group(contributions: ArrayLike<number>): number[];
  /** The columns that raised the score most, in an analyst's words. */
  reasons(contributions: ArrayLike<number>, read: ReadValue): Reason[];
}

const MOST_REASONS = 3;
/** A reason this much weaker than the first is noise to whoever reads it. */
const WEAKEST_SHARE = 0.1;
const WEEKDAYS = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];

export function reasonWriter(
  encoder: Encoder,
  plan: HistoryPlan | undefined,
  amountColumn: string | undefined,
): ReasonWriter {
  const history = plan ? historyFeatures(plan) : [];
  const groups = new Map<string, { from: number; to: number; describe: (read: ReadValue) => string }[]>();
  for (const { encoding, from, to } of layoutOf(encoder)) {
    const feature =
      encoding.kind === 'number' && encoding.history !== undefined ? history[encoding.history] : undefined;
    const describe = feature
      ? (read: ReadValue) => describeHistory(feature, numberIn(read, feature.name), numberIn(read, amountColumn))
      : describer(encoding, encoding.column === amountColumn ? formatMoney : formatValue);
    const column = feature?.source ?? encoding.column;
    groups.set(column, [...(groups.get(column) ?? []), { from, to, describe }]);
  }
  const columns = [...groups.keys()];
  const members = [...groups.values()];
  const share = (contributions: ArrayLike<number>, { from, to }: { from: number; to: number }): number => {
    let total = 0;
    for (let col = from; col < to; col++) total += contributions[col];
    return total;
  };
  const group = (contributions: ArrayLike<number>): number[] =>
    members.map((parts) => sumOver(parts, (part) => share(contributions, part)));
  return {
    columns,
    group,
    reasons(contributions, read) {
      const totals = group(contributions);
      const floor = WEAKEST_SHARE * Math.max(0, ...totals);
      const strongest = [...totals.keys()].filter((at) => totals[at] > floor).sort((a, b) => totals[b] - totals[a]);
      return strongest.slice(0, MOST_REASONS).map((at) => {
        const main = members[at].reduce((best, next) =>
          share(contributions, next) > share(contributions, best) ? next : best,
        );
        return { column: columns[at], contribution: totals[at], text: maskCardNumbers(main.describe(read)) };
      });
    },
  };
}

/** Reasons on one line, as a CSV cell or a terminal shows them. */
export function reasonsText(reasons: readonly Reason[]): string {
  return reasons.map(({ text }) => text).join('; ');
}

export function numberIn(read: ReadValue, column: string | undefined): number {
  return (column === undefined ? undefined : (read(column) as number | undefined)) ?? Number.NaN;
}

function describer(encoding: Encoding, format: (value: number) => string): (read: ReadValue) => string {
  const { column } = encoding;
  if (encoding.kind !== 'number') {
    const slotOf = slotFinder(encoding);
    return (read) => {
      const value = read(column) as string | undefined;
      if (value === undefined) return `${column} is missing`;
      return `${column} is "${value}"${slotOf(value) === encoding.levels.length ? ', which is rare or new' : ''}`;
    };
  }
  return (read) => {
    const value = numberIn(read, column);
    if (Number.isNaN(value)) return `${column} is missing`;
    if (encoding.derive.startsWith('hour')) return `${column} is in hour ${derive('hour', value)} of the day`;
    if (encoding.derive.startsWith('weekday')) return `${column} falls on a ${WEEKDAYS[derive('weekday', value)]}`;
    const [shown, usual] = [format(value), format(encoding.typical)];
    return shown === usual
      ? `${column} is ${shown}`
      : `${column} is ${shown}, ${value > encoding.typical ? 'above' : 'below'} the usual ${usual}`;
  };
}
