import { gather, indexesWhere, keepWhere, merged } from '../../core/arrays.js';
import { quantiles } from '../../core/quantiles.js';
import { Random } from '../../core/random.js';
import { type Column, columnNamed, type Table, type TextColumn } from '../../core/table.js';
import { averagePrecision } from '../../metrics/ranking.js';
import { firstEqualRows } from './repeats.js';
import { countFrauds } from './transactions.js';

export interface ColumnStrength {
  readonly column: string;
  /** What the column reaches by itself. */
  readonly averagePrecision: number;
  /** Whether that is too good to be true of anything known when the payment was made. */
  readonly leaks: boolean;
}

export interface RateShift {
  readonly before: number;
  readonly after: number;
}

/** Strong honest columns reach 0.7 to 0.9. One that was filled in after the verdict reaches nearly 1. */
const LEAKING_PRECISION = 0.97;
/** With fewer frauds than this, an honest column can separate them by chance. */
const FEWEST_FRAUDS = 10;
const MOST_ROWS_A_CLASS = 10_000;

/** How well each column alone separates the classes among `rows`, which must be labelled. Strongest first. */
export function auditColumns(
  table: Table,
  columns: readonly string[],
  labels: Float64Array,
  rows: Int32Array,
): ColumnStrength[] {
  const classes = [0, 1].map((label) => keepWhere(rows, (row) => labels[row] === label));
  if (classes.some((members) => members.length < FEWEST_FRAUDS)) return [];
  const [genuine, frauds] = classes.map((members) =>
    gather(members, new Random(0).sample(members.length, MOST_ROWS_A_CLASS)),
  );
  const sample = merged(genuine, frauds);
  const y = new Uint8Array(gather(labels, sample));
  const weights = Float64Array.from(y, (label) => classes[label].length / (label ? frauds : genuine).length);
  const fraudRate = classes[1].length / rows.length;
  return columns
    .map((column) => {
      const rankings = rankingsBy(columnNamed(table, column), sample, y, weights);
      const best = Math.max(...rankings.map((scores) => averagePrecision(y, scores, weights)));
      // Chance alone gives the fraud rate, which in a balanced file is already half way.
      return { column, averagePrecision: best, leaks: (best - fraudRate) / (1 - fraudRate) >= LEAKING_PRECISION };
    })
    .sort((a, b) => b.averagePrecision - a.averagePrecision);
}

/** The ways in which one column might give the label away: by being high, low, far out, missing, present, or certain values. */
function rankingsBy(column: Column, rows: Int32Array, y: Uint8Array, weights: Float64Array): Float64Array[] {
  if (column.kind === 'text')
    return [ratesOfOtherHalf(gather(column.codes, rows), column.levels.length, y, weights), presence(column, rows)];
  const values = gather(column.values, rows);
  const missingAs = values.some(Number.isNaN) ? [-Number.MAX_VALUE, Number.MAX_VALUE] : [0];
  const ordered = [1, -1].flatMap((sign) =>
    missingAs.map((fill) => values.map((value) => (Number.isNaN(value) ? fill : sign * value))),
  );
  const [usual] = quantiles(
    values.filter((_, at) => y[at] === 0),
    [0.5],
  );
  ordered.push(values.map((value) => Math.abs(value - usual) || 0));
  const codeOf = new Map<number, number>();
  for (let at = 0; at < values.length && codeOf.size <= 100; at++)
    if (!codeOf.has(values[at])) codeOf.set(values[at], codeOf.size);
  if (codeOf.size > 100) return ordered;
  return [
    ...ordered,
    ratesOfOtherHalf(
      Int32Array.from(values, (value) => codeOf.get(value) ?? -1),
      codeOf.size,
      y,
      weights,
    ),
  ];
}

function presence({ codes }: TextColumn, rows: Int32Array): Float64Array {
  return Float64Array.from(rows, (row) => Number(codes[row] >= 0));
}

/** Each row gets its value's fraud rate in the other half of the rows, so that rare values cannot memorise labels. */
function ratesOfOtherHalf(codes: Int32Array, levels: number, y: Uint8Array, weights: Float64Array): Float64Array {
  const [frauds, totals] = [new Float64Array(2 * (levels + 1)), new Float64Array(2 * (levels + 1))];
  const seen = [0, 0];
  const cells = codes.map((code, at) => 2 * (code + 1) + (seen[y[at]]++ % 2));
  for (const [at, cell] of cells.entries()) {
    frauds[cell] += y[at] * weights[at];
    totals[cell] += weights[at];
  }
  return Float64Array.from(cells, (cell) => (frauds[cell ^ 1] + 0.1) / (totals[cell ^ 1] + 1));
}

/** Those of the `later` rows that equal one of the `earlier` rows in all the given columns. */
export function repeatedRows(
  table: Table,
  columns: readonly string[],
  earlier: Int32Array,
  later: Int32Array,
): Int32Array {
  const rows = new Int32Array(earlier.length + later.length);
  rows.set(earlier);
  rows.set(later, earlier.length);
  const firsts = firstEqualRows(table, columns, rows);
  return gather(
    later,
    indexesWhere(later.length, (at) => firsts[earlier.length + at] < earlier.length),
  );
}

/** The two fraud rates, if one is at least 1.5 times the other and chance does not explain it. */
export function findRateShift(labels: Float64Array, earlier: Int32Array, later: Int32Array): RateShift | undefined {
  const [before, after] = [earlier, later].map((rows) => countFrauds(labels, rows) / rows.length);
  const pooled = (before * earlier.length + after * later.length) / (earlier.length + later.length);
  const error = Math.sqrt(pooled * (1 - pooled) * (1 / earlier.length + 1 / later.length));
  const hasShifted = Math.max(before, after) >= 1.5 * Math.min(before, after) && Math.abs(before - after) > 3 * error;
  return hasShifted ? { before, after } : undefined;
}
