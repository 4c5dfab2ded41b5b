import type { Workspace } from '../../compute/workspace.js';

/**
 * Maximise `targets . c - c . K c / 2` over coefficients `c` that stay within their bounds and keep their sum. Both the
 * classifier and the one-class machine have this form once each coefficient carries its label's sign.
 */
export interface Dual {
  readonly targets: Float64Array;
  readonly lower: Float64Array;
  readonly upper: Float64Array;
  /** A feasible start, which the solver turns into the solution. */
  readonly coefficients: Float64Array;
}

/** The rows and the kernel, in their workspace. */
export interface KernelRows {
  readonly space: Workspace;
  readonly x: Float32Array;
  readonly cols: number;
  readonly shape: Float32Array;
}
