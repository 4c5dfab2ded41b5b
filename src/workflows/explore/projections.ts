import { type Matrix, takeRows } from '../../core/matrix.js';
import type { Run } from '../../core/run.js';
import { tableEncoder } from '../../features/encode.js';
import { fitEncoder } from '../../features/fit-encoder.js';
import { scaleSchema } from '../../features/scalers.js';
import { pca } from '../../methods/pca/pca.js';
import type { Material } from '../../training/study/material.js';
import type { Exploration } from './exploration.js';

const AXES = 3;

export async function varianceByScale(
  material: Material,
  rows: Int32Array,
  run: Run,
): Promise<Exploration['explainedVariance']> {
  const variances = [];
  for (const scale of scaleSchema.options) {
    const encoder = await fitEncoder(material, material.inputs, rows, { scale, rawColumns: false }, run);
    const { explainedRatio } = await pca(tableEncoder(encoder, material)(rows), run);
    variances.push({ scale, ratios: [...explainedRatio] });
  }
  return variances;
}

/** `points` on the principal axes of `fitted`. Their own axes would be turned towards the frauds and alerts among them. */
export async function onPrincipalAxes(fitted: Matrix, points: Matrix, run: Run): Promise<Float32Array[]> {
  const { values, rows, cols } = points;
  const { components, mean } = await pca(fitted, { components: Math.min(AXES, cols), ...run });
  return Array.from({ length: AXES }, (_, axis) => {
    if (axis >= cols) return new Float32Array(rows);
    const direction = takeRows(components, [axis]).values;
    return Float32Array.from({ length: rows }, (_, row) =>
      direction.reduce((along, weight, col) => along + weight * (values[row * cols + col] - mean[col]), 0),
    );
  });
}
