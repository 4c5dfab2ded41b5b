import { merged, sum } from '../../core/arrays.js';
import type { Random } from '../../core/random.js';

/** Enough genuine rows and frauds to place cuts, or to fit a linear model. */
const SAMPLED = [16_000, 4000];

export function rowsByClass(y: Uint8Array): [genuine: Int32Array, frauds: Int32Array] {
  const frauds = new Int32Array(sum(y));
  const genuine = new Int32Array(y.length - frauds.length);
  for (let row = 0, found = 0; row < y.length; row++) {
    if (y[row]) frauds[found++] = row;
    else genuine[row - found] = row;
  }
  return [genuine, frauds];
}

/** Some rows of each class, ascending, and for each class how many rows one of them stands for. */
export function sampleByClass(y: Uint8Array, random: Random): { rows: Int32Array; standsFor: number[] } {
  const classes = rowsByClass(y);
  const picked = classes.map((rows, label) => random.pick(rows, SAMPLED[label]));
  return {
    rows: merged(picked[0], picked[1]),
    standsFor: classes.map((rows, label) => rows.length / picked[label].length),
  };
}
