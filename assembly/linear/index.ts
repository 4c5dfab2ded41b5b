import { addScaled, wideDot } from './vectors';

export function scoreRows(
  from: i32,
  to: i32,
  thread: i32,
  x: usize,
  cols: i32,
  coefficients: usize,
  intercept: f64,
  out: usize,
): void {
  for (let row = from; row < to; row++) {
    store<f64>(out + usize(row) * 8, intercept + inline.always(wideDot(x + usize(row) * cols * 4, coefficients, cols)));
  }
}

/** Each column's coefficient times its distance from the centre, then the centre's own score. */
export function explainRows(
  from: i32,
  to: i32,
  thread: i32,
  x: usize,
  cols: i32,
  coefficients: usize,
  intercept: f64,
  centre: usize,
  out: usize,
): void {
  const base = intercept + wideDot(centre, coefficients, cols);
  for (let row = from; row < to; row++) {
    const parts = out + usize(row) * (cols + 1) * 8;
    for (let col = 0; col < cols; col++) {
      const gap = f64(load<f32>(x + (usize(row) * cols + col) * 4)) - load<f32>(centre + col * 4);
      store<f64>(parts + col * 8, gap * load<f64>(coefficients + col * 8));
    }
    store<f64>(parts + cols * 8, base);
  }
}

/** log(1 + value). Most rows are far on the right side, where four terms of the series are exact enough. */
function logOnePlus(value: f64): f64 {
  return value < 2e-3 ? value * (1 - value * (0.5 - value * (1.0 / 3 - value * 0.25))) : Math.log(1 + value);
}

/**
 * One pass gives all that a Newton step needs: each row's curvature, and for each slice `cols + 3` sums, which are the
 * gradient with the intercept's last, the loss and the curvature. `costs` are negative for genuine rows.
 */
export function measureLoss(
  from: i32,
  to: i32,
  thread: i32,
  x: usize,
  cols: i32,
  costs: usize,
  isLogistic: bool,
  point: usize,
  curvatures: usize,
  grain: i32,
  sliceSums: usize,
  stride: i32,
): void {
  const sums = sliceSums + usize(from / grain) * stride * 8;
  const intercept = load<f64>(point + cols * 8);
  memory.fill(sums, 0, cols * 8);
  let slopes = 0.0;
  let loss = 0.0;
  let curved = 0.0;
  // The scores have a loop of their own, so that the processor can overlap the work of neighbouring rows.
  scoreRows(from, to, thread, x, cols, point, intercept, curvatures);
  for (let row = from; row < to; row++) {
    const signedCost = load<f64>(costs + usize(row) * 8);
    const cost = abs(signedCost);
    const margin = load<f64>(curvatures + usize(row) * 8) * copysign(1.0, signedCost);
    let pull = 0.0;
    let curvature = 0.0;
    if (isLogistic) {
      const odds = Math.exp(-abs(margin));
      const likelier = 1 / (1 + odds);
      loss += cost * (logOnePlus(odds) + (margin < 0 ? -margin : 0));
      pull = margin < 0 ? likelier : odds * likelier;
      curvature = cost * odds * likelier * likelier;
    } else if (margin < 1) {
      loss += cost * (1 - margin) * (1 - margin);
      pull = 2 * (1 - margin);
      curvature = 2 * cost;
    }
    store<f64>(curvatures + usize(row) * 8, curvature);
    if (pull === 0) continue;
    curved += curvature;
    slopes -= pull * signedCost;
    inline.always(addScaled(sums, -pull * signedCost, x + usize(row) * cols * 4, cols));
  }
  store<f64>(sums + cols * 8, slopes);
  store<f64>(sums + cols * 8, loss, 8);
  store<f64>(sums + cols * 8, curved, 16);
}

/** Keeps every curvature of at least `quantum`, and pools the smaller ones into one row for each quantum that they make. */
export function thinCurvatures(from: i32, to: i32, thread: i32, curvatures: usize, quantum: f64, out: usize): void {
  let pooled = quantum / 2;
  for (let row = from; row < to; row++) {
    let weight = load<f64>(curvatures + usize(row) * 8);
    if (weight < quantum) {
      pooled += weight;
      weight = 0;
      if (pooled >= quantum) {
        weight = quantum;
        pooled -= quantum;
      }
    }
    store<f32>(out + usize(row) * 4, f32(weight));
  }
}
