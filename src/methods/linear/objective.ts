import { kernels } from '../../../built/kernels/linear.js';
import { parallel } from '../../compute/parallel.js';
import type { Workspace } from '../../compute/workspace.js';
import type { Matrix } from '../../core/matrix.js';
import type { Run } from '../../core/run.js';
import { solveSymmetric } from '../linear-algebra/cholesky.js';
import { moments } from '../linear-algebra/moments.js';

export type Loss = 'logistic' | 'squared-hinge';

/** Rows in a workspace. A row's cost multiplies its loss, and is negative if the row is genuine. */
export interface CostedRows {
  readonly x: Matrix;
  readonly costs: Float64Array;
  readonly centre: Float32Array;
}

export interface Measured {
  /** The coefficients, then the intercept. */
  readonly point: Float64Array;
  readonly value: number;
  readonly gradient: Float64Array;
  readonly curvature: number;
}

const GRAIN = 2048;

/** The summed loss plus half the squared coefficients. The intercept is not penalised. */
export class Objective {
  private readonly point: Float64Array;
  private readonly curvatures: Float64Array;
  private readonly thinned: Float32Array;
  private readonly sliceSums: Float64Array;
  private readonly stride: number;

  constructor(
    private readonly space: Workspace,
    private readonly data: CostedRows,
    private readonly loss: Loss,
    private readonly run: Run,
  ) {
    const { rows, cols } = data.x;
    // Slices that shared a cache line would slow each other down.
    this.stride = Math.ceil((cols + 3) / 8) * 8;
    this.point = space.reserve(Float64Array, cols + 1);
    this.curvatures = space.reserve(Float64Array, rows);
    this.thinned = space.reserve(Float32Array, rows);
    this.sliceSums = space.reserve(Float64Array, Math.ceil(rows / GRAIN) * this.stride);
  }

  async measure(point: Float64Array): Promise<Measured> {
    const { space, sliceSums, stride } = this;
    const { values, rows, cols } = this.data.x;
    this.point.set(point);
    const input = [values, cols, this.data.costs, Number(this.loss === 'logistic'), this.point] as const;
    const output = [this.curvatures, GRAIN, sliceSums, stride] as const;
    await parallel(space.step(kernels, 'measureLoss', { count: rows, grain: GRAIN }, ...input, ...output), this.run);
    const sums = new Float64Array(stride);
    for (let at = 0; at < sliceSums.length; at++) sums[at % stride] += sliceSums[at];
    let value = sums[cols + 1];
    for (let col = 0; col < cols; col++) {
      sums[col] += point[col];
      value += point[col] ** 2 / 2;
    }
    return { point, value, gradient: sums.subarray(0, cols + 1), curvature: sums[cols + 2] };
  }

  /**
   * The Newton step, to be subtracted, from the point that was measured last. Its Hessian comes from about `sampleRows`
   * rows, picked by their curvature. The gradient is exact, so the sample changes the path and not the optimum.
   */
  async newtonStep({ gradient, curvature }: Measured, sampleRows: number): Promise<Float64Array> {
    const { space, curvatures, thinned, run } = this;
    const { x, centre } = this.data;
    const { rows, cols } = x;
    const quantum = sampleRows < rows ? curvature / sampleRows : 0;
    await parallel(
      space.step(kernels, 'thinCurvatures', { count: rows, grain: 8 * GRAIN }, curvatures, quantum, thinned),
      run,
    );
    // The system is solved for centred columns, where a large mean costs no digits.
    const { weight, sums, products } = await moments(space, x, { weights: thinned, centre }, run);
    const size = cols + 1;
    const hessian = new Float64Array(size * size);
    for (let col = 0; col < cols; col++) {
      hessian.set(products.subarray(col * cols, (col + 1) * cols), col * size);
      hessian[col * size + col] += 1;
      hessian[col * size + cols] = sums[col];
    }
    hessian.set([...sums, weight], cols * size);
    const slopes = gradient.map((slope, col) => slope - (col < cols ? centre[col] * gradient[cols] : 0));
    const step = await solveSymmetric(space, hessian, slopes, run);
    for (let col = 0; col < cols; col++) step[cols] -= centre[col] * step[col];
    return step;
  }
}
