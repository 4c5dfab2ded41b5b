import { parallel } from '../../compute/parallel.js';
import type { Workspace } from '../../compute/workspace.js';
import type { Matrix } from '../../core/matrix.js';
import type { Run } from '../../core/run.js';
import type { View } from './views.js';

/** A view's scores for rows that are in the workspace. They stay there too. */
export async function scoresOf(view: View, space: Workspace, x: Matrix, run: Run): Promise<Float64Array> {
  const scores = space.reserve(Float64Array, x.rows);
  for (const step of view.score(x.values, x.rows, scores)) await parallel(step, run);
  return scores;
}
