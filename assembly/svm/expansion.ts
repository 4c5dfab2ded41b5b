import { addScaled, wideDot } from '../linear/vectors';
import { BLOCK, coef0Of, degreeOf, gammaOf, kernelArguments, kernelRow } from './similarity';

/** The intercept plus each support vector's coefficient times its kernel value. Scores are `stride` values apart. */
export function scoreRows(
  from: i32,
  to: i32,
  thread: i32,
  x: usize,
  cols: i32,
  shape: usize,
  panels: usize,
  coefficients: usize,
  vectors: i32,
  intercept: f64,
  scratch: usize,
  out: usize,
  stride: i32,
): void {
  const values = scratch + thread * BLOCK * 4;
  for (let row = from; row < to; row++) store<f64>(out + usize(row) * stride * 8, intercept);
  for (let first = 0; first < vectors; first += BLOCK) {
    const count = min(BLOCK, vectors - first);
    for (let row = from; row < to; row++) {
      kernelRow(x + usize(row) * cols * 4, panels + usize(first) * cols * 4, count, cols, shape, values);
      const score = out + usize(row) * stride * 8;
      store<f64>(score, load<f64>(score) + wideDot(values, coefficients + usize(first) * 8, count));
    }
  }
}

/** How fast the kernel changes, on average, between two values of its argument. */
function secant(shape: usize, start: f64, end: f64): f64 {
  const gamma = f64(gammaOf(shape));
  if (degreeOf(shape) === 0) {
    const span = max(gamma * abs(end - start), 1e-12);
    return (gamma * Math.exp(-gamma * min(start, end)) * Math.expm1(-span)) / span;
  }
  const first = gamma * start + coef0Of(shape);
  const last = gamma * end + coef0Of(shape);
  let quotient = 1.0;
  let power = 1.0;
  for (let times = 1; times < degreeOf(shape); times++) {
    power *= first;
    quotient = quotient * last + power;
  }
  return gamma * quotient;
}

/**
 * A kernel's argument is a sum over columns, so its change from the centre to a row parts exactly among them. Each
 * support vector's change in kernel value is shared in the same proportions. `out` arrives with the scores as its bases.
 */
export function explainRows(
  from: i32,
  to: i32,
  thread: i32,
  x: usize,
  cols: i32,
  shape: usize,
  panels: usize,
  coefficients: usize,
  vectors: i32,
  supportVectors: usize,
  centre: usize,
  centreArguments: usize,
  scratch: usize,
  out: usize,
): void {
  const rowArguments = scratch + thread * BLOCK * 4;
  for (let index = from; index < to; index++) {
    const row = x + usize(index) * cols * 4;
    const parts = out + usize(index) * (cols + 1) * 8;
    memory.fill(parts, 0, cols * 8);
    let slopes = 0.0;
    for (let vector = 0; vector < vectors; vector++) {
      const offset = usize(vector) * cols * 4;
      const lane = vector % BLOCK;
      if (lane === 0) kernelArguments(row, panels + offset, min(BLOCK, vectors - vector), cols, shape, rowArguments);
      const rate = secant(shape, load<f32>(centreArguments + vector * 4), load<f32>(rowArguments + lane * 4));
      const slope = rate * load<f64>(coefficients + vector * 8);
      slopes += slope;
      addScaled(parts, slope, supportVectors + offset, cols);
    }
    let explained = 0.0;
    for (let col = 0; col < cols; col++) {
      const value = f64(load<f32>(row + col * 4));
      const usual = f64(load<f32>(centre + col * 4));
      const pull = load<f64>(parts + col * 8);
      const part = (value - usual) * (degreeOf(shape) === 0 ? (value + usual) * slopes - 2 * pull : pull);
      store<f64>(parts + col * 8, part);
      explained += part;
    }
    store<f64>(parts + cols * 8, load<f64>(parts + cols * 8) - explained);
  }
}
