import * as z from 'zod';
import { InputError } from '../core/errors.js';
import type { Matrix } from '../core/matrix.js';
import { parseOptions } from '../core/options.js';
import { quantiles } from '../core/quantiles.js';

export const scaleSchema = z.enum(['none', 'standard', 'minmax', 'robust']);
export type Scale = z.output<typeof scaleSchema>;

/** A value becomes (value - centre) / spread. */
export interface Scaling {
  readonly centre: number;
  readonly spread: number;
}

export const UNSCALED: Scaling = { centre: 0, spread: 1 };

/** Past this a square would overflow float32, and no method can tell larger values apart anyway. */
const LARGEST = 1e15;

export function applyScaling({ centre, spread }: Scaling, value: number): number {
  const scaled = (value - centre) / spread;
  return Math.abs(scaled) > LARGEST ? Math.sign(scaled) * LARGEST : scaled;
}

/** Missing values are left out. A column that does not vary is centred and not stretched. */
export function fitScaling(values: Float64Array, scale: Scale): Scaling {
  const { centre, spread } = measure(values, scale);
  if (!Number.isFinite(centre) || !Number.isFinite(spread)) return UNSCALED;
  return { centre, spread: spread > 1e-14 * Math.abs(centre) ? spread : 1 };
}

function measure(values: Float64Array, scale: Scale): Scaling {
  if (scale === 'none') return UNSCALED;
  if (scale === 'robust') {
    const [low, centre, high] = quantiles(values, [0.25, 0.5, 0.75]);
    return { centre, spread: high - low };
  }
  let [count, total, low, high] = [0, 0, Infinity, -Infinity];
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (Number.isNaN(value)) continue;
    count++;
    total += value;
    if (value < low) low = value;
    if (value > high) high = value;
  }
  if (scale === 'minmax' || low === high) return { centre: low, spread: high - low };
  const mean = total / count;
  let squares = 0;
  for (let row = 0; row < values.length; row++) if (!Number.isNaN(values[row])) squares += (values[row] - mean) ** 2;
  return { centre: mean, spread: Math.sqrt(squares / count) };
}

/** Learns each column's scaling. Give it training rows only. */
export function fitScaler(x: Matrix, scale: Scale = 'standard'): readonly Scaling[] {
  parseOptions(z.object({ scale: scaleSchema }), { scale }, 'fitScaler');
  const column = new Float64Array(x.rows);
  return Array.from({ length: x.cols }, (_, col) => {
    for (let row = 0; row < x.rows; row++) column[row] = x.values[row * x.cols + col];
    return fitScaling(column, scale);
  });
}

export function applyScaler(scaler: readonly Scaling[], { values, rows, cols }: Matrix): Matrix {
  if (scaler.length !== cols) {
    throw new InputError(`The scaler was fitted on ${scaler.length} columns, and these rows have ${cols}.`);
  }
  const scaled = new Float32Array(values.length);
  for (let row = 0, at = 0; row < rows; row++) {
    for (let col = 0; col < cols; col++, at++) scaled[at] = applyScaling(scaler[col], values[at]);
  }
  return { values: scaled, rows, cols };
}
