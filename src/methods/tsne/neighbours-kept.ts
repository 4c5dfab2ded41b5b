import type { Matrix } from '../../core/matrix.js';
import type { Run } from '../../core/run.js';
import { nearestNeighbours } from '../neighbours/k-nearest.js';

const NEIGHBOURS = 10;

/** How faithful a map is: the share of each row's ten nearest rows that are also its ten nearest on the map. */
export async function neighboursKept(x: Matrix, map: Matrix, run: Run = {}): Promise<number> {
  const k = Math.min(NEIGHBOURS, x.rows - 1);
  const before = (await nearestNeighbours(x, { k, ...run })).indexes;
  const after = (await nearestNeighbours(map, { k, ...run })).indexes;
  const kept = before.filter((other, at) => after.subarray(at - (at % k), at - (at % k) + k).includes(other));
  return kept.length / before.length;
}
