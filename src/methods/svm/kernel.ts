import { kernels } from '../../../built/kernels/svm.js';
import type { Step, Workspace } from '../../compute/workspace.js';

/** As in assembly/svm/similarity.ts. */
export const PANEL = 32;
export const BLOCK = 256;

export interface Kernel {
  readonly kernel: 'linear' | 'poly' | 'rbf';
  readonly gamma: number;
  readonly coef0: number;
  readonly degree: number;
}

export const LINEAR_KERNEL: Kernel = { kernel: 'linear', gamma: 1, coef0: 0, degree: 1 };

/** The kernel as assembly/svm reads it. */
export function loadShape(space: Workspace, { kernel, gamma, coef0, degree }: Kernel): Float32Array {
  return space.copy(Float32Array.of(gamma, coef0, kernel === 'rbf' ? 0 : degree));
}

export function roundUp(count: number, multiple: number): number {
  return Math.ceil(count / multiple) * multiple;
}

/** Room for the rows of `x` that `picks` names, in the layout that kernel values are made from, and the step to fill it. */
export function reservePanels(
  space: Workspace,
  x: Float32Array,
  cols: number,
  picks: Int32Array,
): [Float32Array, Step] {
  const panels = space.reserve(Float32Array, roundUp(picks.length, PANEL) * cols);
  return [panels, space.step(kernels, 'packPanels', { count: picks.length, grain: 1024 }, x, cols, picks, panels)];
}
