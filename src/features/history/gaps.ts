import { numbersOf, type Table } from '../../core/table.js';
import { SECOND } from '../../core/time.js';
import type { HistoryPlan } from './plan.js';

const secondsBetween = (from: number, to: number): number => (to - from) / SECOND;

/** Writes the gaps between each row's time columns into the last columns of its features. */
export function writeGaps({ features, gaps }: HistoryPlan, table: Table, out: Float32Array): void {
  const cols = features.length + gaps.length;
  for (const [place, gap] of gaps.entries()) {
    const from = numbersOf(table, gap.from);
    const to = numbersOf(table, gap.to);
    for (let row = 0; row < table.rows; row++) {
      out[row * cols + features.length + place] = secondsBetween(from[row], to[row]);
    }
  }
}

export function writeRowGaps({ features, gaps }: HistoryPlan, timeOf: (column: string) => number, out: Float32Array) {
  for (const [place, { from, to }] of gaps.entries()) {
    out[features.length + place] = secondsBetween(timeOf(from), timeOf(to));
  }
}
