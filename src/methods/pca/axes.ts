import type { Workspace } from '../../compute/workspace.js';
import { sum } from '../../core/arrays.js';
import { InputError } from '../../core/errors.js';
import type { Matrix } from '../../core/matrix.js';
import type { Run } from '../../core/run.js';
import { symmetricEigen } from '../linear-algebra/eigen.js';
import { spread } from '../linear-algebra/moments.js';

export interface PrincipalAxes {
  readonly mean: Float32Array;
  /** A unit vector for each of the `cols` axes, by falling variance. */
  readonly axes: Float32Array;
  readonly variances: Float64Array;
  /** Each axis's share of the total variance. */
  readonly ratios: Float64Array;
}

/** Every principal axis of rows that are in the workspace, from their covariance. */
export async function principalAxes(space: Workspace, x: Matrix, run: Run): Promise<PrincipalAxes> {
  const { mean, covariance } = await spread(space, x, {}, run);
  const { values, vectors } = symmetricEigen(covariance);
  const variances = values.map((value) => (Math.max(0, value) * x.rows) / (x.rows - 1));
  const total = sum(variances) || 1;
  const ratios = variances.map((variance) => variance / total);
  return { mean: new Float32Array(mean), axes: new Float32Array(vectors), variances, ratios };
}

export function requireComponents(components: number, most: number, cols: number): void {
  if (components <= most) return;
  throw new InputError(`pca cannot keep ${components} components of ${cols} columns.`, `Ask for ${most} or fewer.`);
}
