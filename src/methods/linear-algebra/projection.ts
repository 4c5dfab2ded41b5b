import { kernels } from '../../../built/kernels/algebra.js';
import { parallel } from '../../compute/parallel.js';
import type { Workspace } from '../../compute/workspace.js';
import type { Matrix } from '../../core/matrix.js';
import type { Run } from '../../core/run.js';
import { loadLines, panelSlices, reservePanels } from './panels.js';

/** The coordinates, along `axes` (back to back) through `mean`, of rows that are in the workspace. */
export async function project(
  space: Workspace,
  { values, rows, cols }: Matrix,
  mean: Float32Array,
  axes: Float32Array,
  run: Run,
): Promise<Matrix> {
  const count = axes.length / cols;
  const free = space.mark();
  const lines = loadLines(space, count, cols, (axis, col) => axes[axis * cols + col]);
  const out = space.reserve(Float32Array, rows * count);
  const input = [values, cols, space.copy(mean), lines, count, reservePanels(space, Math.max(cols, count))] as const;
  await parallel(space.step(kernels, 'projectRows', panelSlices(rows, count * cols), ...input, out), run);
  const projected = { values: out.slice(), rows, cols: count };
  free();
  return projected;
}
