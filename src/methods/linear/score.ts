import * as z from 'zod';
import { kernels } from '../../../built/kernels/linear.js';
import type { Workspace } from '../../compute/workspace.js';
import { float32Array, float64Array, type Plan } from '../scorer.js';

/** The stored fields of a score that is a weighted sum. */
export const linearFields = {
  coefficients: float64Array,
  intercept: z.number(),
  /** The mean training row, from which contributions are measured. */
  centre: float32Array,
};

export type Linear = Readonly<z.output<z.ZodObject<typeof linearFields>>>;

export function isWholeLinear({ cols, coefficients, centre }: Linear & { cols: number }): boolean {
  return coefficients.length === cols && centre.length === cols;
}

export function scoreLinear(model: Linear, space: Workspace): Plan {
  const coefficients = space.copy(model.coefficients);
  const cols = coefficients.length;
  return (x, count, out) => [
    space.step(kernels, 'scoreRows', { count, grain: 2048 }, x, cols, coefficients, model.intercept, out),
  ];
}

export function explainLinear(model: Linear, space: Workspace): Plan {
  const coefficients = space.copy(model.coefficients);
  const centre = space.copy(model.centre);
  const cols = coefficients.length;
  return (x, count, out) => [
    space.step(kernels, 'explainRows', { count, grain: 1024 }, x, cols, coefficients, model.intercept, centre, out),
  ];
}
