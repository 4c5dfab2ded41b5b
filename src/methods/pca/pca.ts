import * as z from 'zod';
import { kernels } from '../../../built/kernels/algebra.js';
import { parallel, withWorkspace } from '../../compute/parallel.js';
import { type Matrix, matrix } from '../../core/matrix.js';
import { parseOptions } from '../../core/options.js';
import { type Run, splitRun } from '../../core/run.js';
import { loadMatrix, requireRows } from '../checks.js';
import { loadLines, panelSlices, reservePanels } from '../linear-algebra/panels.js';
import { principalAxes, requireComponents } from './axes.js';

const schema = z.strictObject({ components: z.int().min(1).optional() });

export type PcaOptions = z.input<typeof schema> & Run;

export interface PcaResult {
  /** Each row's coordinates, a column for each component. */
  readonly projected: Matrix;
  /** Each component's share of the total variance. */
  readonly explainedRatio: Float64Array;
  readonly explainedVariance: Float64Array;
  /** One unit vector a row, whose largest entry is positive. */
  readonly components: Matrix;
  readonly mean: Float32Array;
}

/** Exact principal components: all of them, unless `components` says how many. Columns are centred but not scaled. */
export async function pca(x: Matrix, options: PcaOptions = {}): Promise<PcaResult> {
  const [run, given] = splitRun(options);
  requireRows(x, 2, 'pca');
  const { rows, cols } = x;
  const count = parseOptions(schema, given, 'pca').components ?? cols;
  requireComponents(count, cols, cols);
  return withWorkspace(async (space) => {
    const values = loadMatrix(space, x);
    const { mean, axes, variances, ratios } = await principalAxes(space, { values, rows, cols }, run);
    const lines = loadLines(space, count, cols, (axis, col) => axes[axis * cols + col]);
    const out = space.reserve(Float32Array, rows * count);
    const input = [values, cols, space.copy(mean), lines, count, reservePanels(space, cols)] as const;
    await parallel(
      space.step(kernels, 'projectRows', panelSlices(rows, count * cols), ...input, out),
      run,
      'Projecting',
    );
    return {
      projected: matrix(out.slice(), rows, count),
      explainedRatio: ratios.slice(0, count),
      explainedVariance: variances.slice(0, count),
      components: matrix(axes.slice(0, count * cols), count, cols),
      mean,
    };
  });
}
