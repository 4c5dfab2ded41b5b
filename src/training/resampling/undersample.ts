import { groupBy } from '../../core/arrays.js';
import type { Random } from '../../core/random.js';

/** Draws `size` of `rows`. With `strata`, each stratum keeps its share of them to within one row. */
export function undersample(rows: Int32Array, size: number, random: Random, strata?: ArrayLike<number>): Int32Array {
  if (!strata) return random.pick(rows, size);
  const members = groupBy(rows, (row) => strata[row]);
  const kept = new Int32Array(size);
  // Rounding the running total from a random start gives even a stratum of one row its fair chance.
  const start = random.next();
  let seen = 0;
  let taken = 0;
  for (const stratum of random.shuffle([...members.values()])) {
    seen += stratum.length;
    const due = Math.floor((seen * size) / rows.length + start) - taken;
    for (const at of random.sample(stratum.length, due)) kept[taken++] = stratum[at];
  }
  return kept;
}
