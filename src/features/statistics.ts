import { evenlySpaced, gather, groupBy, orderedBy, range } from '../core/arrays.js';
import type { Matrix } from '../core/matrix.js';
import { quantiles } from '../core/quantiles.js';
import { numbersOf, type Table, textOf } from '../core/table.js';
import { type Encoder, isStatistic, layoutOf, type StatisticEncoding, slotsByCode } from './encoder.js';
import { commonLevels } from './levels.js';

export type Statistic = Pick<StatisticEncoding, 'kind' | 'digits' | 'amount'>;

/** The labelled rows that a fit may learn from. */
export interface KnownLabels {
  readonly rows: Int32Array;
  /** By index in the table. */
  readonly labels: Float64Array;
}

/** A row may draw on the labels of the rows that rank lower than it by more than `delay`. */
export interface LabelOrder {
  /** By index in the table. */
  readonly ranks: Float64Array;
  readonly delay: number;
}

const MOST_LEVELS = 10_000;
const MEDIAN_ROWS = 20_000;
/** Every level starts with as many rows at the overall rate as would hold this many frauds. */
const PRIOR_FRAUDS = 1;

/** Counts rows and frauds by level, and gives a level's rate shrunk towards that of all the rows counted. */
class Rates {
  private readonly rows: Float64Array;
  private readonly frauds: Float64Array;
  private readonly all = { rows: 0, frauds: 0 };

  constructor(private readonly levels: number) {
    this.rows = new Float64Array(levels + 1);
    this.frauds = new Float64Array(levels + 1);
  }

  add(slot: number, label: number): void {
    this.all.rows++;
    this.all.frauds += label;
    if (slot === this.levels) return;
    this.rows[slot]++;
    this.frauds[slot] += label;
  }

  /** As a multiple of the overall rate, which drifts as rows are counted and would otherwise tell the time. */
  of(slot: number): number {
    const expected = (this.rows[slot] * this.all.frauds) / (this.all.rows || 1);
    return (this.frauds[slot] + PRIOR_FRAUDS) / (expected + PRIOR_FRAUDS);
  }
}

function slotReader(table: Table, encoding: Pick<StatisticEncoding, 'column' | 'levels' | 'digits'>) {
  const { codes, levels } = textOf(table, encoding.column);
  const slots = slotsByCode(encoding, levels);
  return (row: number): number => slots[codes[row] + 1];
}

export function fitStatistic(
  table: Table,
  column: string,
  statistic: Statistic,
  { rows, labels }: KnownLabels,
): StatisticEncoding {
  const used = statistic.amount === undefined ? rows : evenlySpaced(rows, MEDIAN_ROWS);
  const levels = commonLevels(table, column, used, MOST_LEVELS, statistic.digits);
  const slotOf = slotReader(table, { ...statistic, column, levels });
  const fitted = (statisticOf: (slot: number) => number): StatisticEncoding => ({
    ...statistic,
    column,
    levels,
    values: Array.from({ length: levels.length + 1 }, (_, slot) => statisticOf(slot)),
  });
  if (statistic.amount === undefined) {
    const rates = new Rates(levels.length);
    for (const row of rows) rates.add(slotOf(row), labels[row]);
    return fitted((slot) => rates.of(slot));
  }
  const amounts = numbersOf(table, statistic.amount);
  const medianOf = (some: ArrayLike<number>): number => quantiles(gather(amounts, some).map(Math.abs), [0.5])[0];
  const [overall, byLevel] = [medianOf(used) || 1, groupBy(used, slotOf)];
  return fitted((slot) => medianOf(byLevel.get(slot) ?? []) || overall);
}

/**
 * Gives the encoded training `rows` the rates that were known before each of them. The encoder's own hold every row's
 * label, and a method would learn to read it back.
 */
export function writeEarlierRates(
  x: Matrix,
  rows: Int32Array,
  { encoder, table, known, order }: { encoder: Encoder; table: Table; known: KnownLabels; order: LabelOrder },
): void {
  const columns = layoutOf(encoder).filter(({ encoding }) => encoding.kind === 'rate');
  if (columns.length === 0) return;
  const { ranks, delay } = order;
  const sources = orderedBy(known.rows, ranks);
  const places = orderedBy(range(rows.length), gather(ranks, rows));
  for (const { encoding, from } of columns) {
    if (!isStatistic(encoding)) continue;
    const [slotOf, rates] = [slotReader(table, encoding), new Rates(encoding.levels.length)];
    let next = 0;
    for (const at of places) {
      for (; next < sources.length && ranks[sources[next]] + delay < ranks[rows[at]]; next++) {
        rates.add(slotOf(sources[next]), known.labels[sources[next]]);
      }
      x.values[at * x.cols + from] = rates.of(slotOf(rows[at]));
    }
  }
}
