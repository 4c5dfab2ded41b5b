import { sum } from '../../core/arrays.js';

/** Keeps the slope finite where the classes do not overlap. */
const SLOPE_PENALTY = 0.05;
const MOST_STEPS = 100;

/** Log-odds as `intercept + slope * x`, and the penalised log loss that it leaves. */
interface Line {
  readonly intercept: number;
  readonly slope: number;
  readonly loss: number;
}

/** A line with the Newton step from it: how far to lower each term, and twice the loss that this should shed. */
interface Measured extends Line {
  readonly interceptStep: number;
  readonly slopeStep: number;
  readonly gain: number;
}

/** Weighted logistic regression on one standardised column, by Newton's method. The slope is never negative. */
export function fitRisingLine(x: Float64Array, y: Uint8Array, weights: Float64Array): Line {
  const frauds = sum(y);
  const flat = measure(Math.log(frauds / (sum(weights) - frauds)), 0, x, y, weights);
  let best = flat;
  for (let steps = 0, stride = 1; steps < MOST_STEPS && stride > 1e-6 && best.gain > 1e-9; steps++) {
    const next = measure(
      best.intercept - stride * best.interceptStep,
      best.slope - stride * best.slopeStep,
      x,
      y,
      weights,
    );
    stride = next.loss < best.loss ? Math.min(1, stride * 4) : stride / 4;
    if (next.loss < best.loss) best = next;
  }
  return best.slope > 0 ? best : flat;
}

function measure(intercept: number, slope: number, x: Float64Array, y: Uint8Array, weights: Float64Array): Measured {
  let loss = (SLOPE_PENALTY * slope ** 2) / 2;
  const gradient = { intercept: 0, slope: SLOPE_PENALTY * slope };
  const hessian = { intercept: 0, mixed: 0, slope: SLOPE_PENALTY };
  for (let row = 0; row < x.length; row++) {
    const logOdds = intercept + slope * x[row];
    const tail = Math.exp(-Math.abs(logOdds));
    const probability = (logOdds > 0 ? 1 : tail) / (1 + tail);
    const error = (probability - y[row]) * weights[row];
    const curvature = probability * (1 - probability) * weights[row];
    loss += (Math.max(logOdds, 0) + Math.log1p(tail) - y[row] * logOdds) * weights[row];
    gradient.intercept += error;
    gradient.slope += error * x[row];
    hessian.intercept += curvature;
    hessian.mixed += curvature * x[row];
    hessian.slope += curvature * x[row] ** 2;
  }
  const determinant = hessian.intercept * hessian.slope - hessian.mixed ** 2;
  const interceptStep = (hessian.slope * gradient.intercept - hessian.mixed * gradient.slope) / determinant;
  const slopeStep = (hessian.intercept * gradient.slope - hessian.mixed * gradient.intercept) / determinant;
  const gain = gradient.intercept * interceptStep + gradient.slope * slopeStep;
  return { intercept, slope, loss, interceptStep, slopeStep, gain };
}
