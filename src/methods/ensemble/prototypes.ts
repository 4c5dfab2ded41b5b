import type { Workspace } from '../../compute/workspace.js';
import { type Matrix, takeRows } from '../../core/matrix.js';
import type { Random } from '../../core/random.js';
import type { Run } from '../../core/run.js';
import { refineCentroids } from '../kmeans/lloyd.js';
import { PROTOTYPES_A_SET } from './views.js';

const SETS = 16;

/** Sets of `different` rows drawn at random, each repeated to fill its set. */
export function drawSets(x: Matrix, different: number, random: Random): Float32Array {
  const sets = Array.from({ length: SETS }, () => {
    const drawn = random.sample(x.rows, different);
    return Array.from({ length: PROTOTYPES_A_SET }, (_, at) => drawn[at % drawn.length]);
  });
  return takeRows(x, sets.flat()).values;
}

/** Random rows, each moved to the mean of the rows nearest to it, so that the model holds averages and not payments. */
export async function fitPrototypes(
  space: Workspace,
  x: Matrix,
  random: Random,
  run: Run,
): Promise<{ prototypes: Float32Array; rowsHeld: number }> {
  const free = space.mark();
  const points = { x: { ...x, values: space.copy(x.values) } };
  const prototypes = drawSets(x, PROTOTYPES_A_SET, random);
  let rowsHeld = 0;
  for (let start = 0; start < prototypes.length; start += PROTOTYPES_A_SET * x.cols) {
    const set = prototypes.subarray(start, start + PROTOTYPES_A_SET * x.cols);
    const { centroids, labels, distances } = await refineCentroids(
      space,
      points,
      set,
      { maxIterations: 1, smallestMove: 0 },
      run,
    );
    set.set(centroids);
    rowsHeld += new Set(labels.filter((_, row) => distances[row] === 0)).size;
  }
  free();
  return { prototypes, rowsHeld: Math.min(rowsHeld, x.rows) };
}
