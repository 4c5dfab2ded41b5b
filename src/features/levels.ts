import { holdsCardNumber } from '../core/card-numbers.js';
import { EMAIL } from '../core/sensitive-columns.js';
import { type Table, textOf } from '../core/table.js';
import { levelKey, levelOf } from './encoder.js';

/** A level with fewer training rows than this is pooled, in a file large enough for that to mean rare. */
const FEWEST_ROWS_A_LEVEL = 5;

/** The most frequent values first. A card number or an email address is never kept, since levels go into the model file. */
export function commonLevels(table: Table, column: string, rows: Int32Array, most: number, digits?: number): string[] {
  const { codes, levels } = textOf(table, column);
  const counts = new Int32Array(levels.length);
  const merged = new Map<string, { spelling: string; rows: number }>();
  const seen: number[] = [];
  for (let at = 0; at < rows.length; at++) {
    if (codes[rows[at]] >= 0 && counts[codes[rows[at]]]++ === 0) seen.push(codes[rows[at]]);
  }
  for (const code of seen) {
    const spelling = levelOf(levels[code], digits);
    if (spelling === undefined) continue;
    const key = levelKey(spelling);
    const entry = merged.get(key) ?? { spelling, rows: 0 };
    entry.rows += counts[code];
    merged.set(key, entry);
  }
  // An issuer is nobody's secret, so even the rarest is kept.
  const fewest = digits ? 1 : Math.min(FEWEST_ROWS_A_LEVEL, rows.length / 100);
  return [...merged]
    .filter(([key, entry]) => entry.rows >= fewest && !holdsCardNumber(key) && !EMAIL.test(key))
    .sort(([keyA, a], [keyB, b]) => b.rows - a.rows || (keyA < keyB ? -1 : 1))
    .slice(0, most)
    .map(([, { spelling }]) => spelling);
}
