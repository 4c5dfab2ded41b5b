const TOLERANCE = 1e-5;
const MOST_STEPS = 60;

/** Each row's weights over its `k` neighbours: a Gaussian whose width gives them the entropy asked for. */
export function calibrate(
  from: i32,
  to: i32,
  thread: i32,
  distances: usize,
  k: i32,
  entropy: f64,
  weights: usize,
): void {
  for (let row = from; row < to; row++) {
    calibrateRow(distances + usize(row) * k * 8, k, entropy, weights + usize(row) * k * 4);
  }
}

/** Newton's method on the log of the precision, inside a bracket. Squared distances are mapped to 0..1 first. */
function calibrateRow(distances: usize, k: i32, wanted: f64, weights: usize): void {
  const nearest = load<f64>(distances) ** 2;
  const span = load<f64>(distances + usize(k - 1) * 8) ** 2 - nearest;
  const scale = span > 0 ? 1 / span : 0;
  let low: f64 = -20;
  let high: f64 = 60;
  let logPrecision: f64 = 2;
  let total: f64 = 0;
  for (let step = 0; step < MOST_STEPS; step++) {
    const precision = Math.exp(logPrecision) * scale;
    let mean: f64 = 0;
    let squares: f64 = 0;
    total = 0;
    for (let at: usize = 0; at < usize(k); at++) {
      const distance = load<f64>(distances + at * 8);
      const energy = (distance * distance - nearest) * precision;
      const weight = energy < 40 ? Mathf.exp(-f32(energy)) : f32(0);
      store<f32>(weights + at * 4, weight);
      total += weight;
      mean += weight * energy;
      squares += weight * energy * energy;
    }
    mean /= total;
    const excess = Math.log(total) + mean - wanted;
    // Ties among the nearest rows can put the entropy out of reach, and then only they keep any weight.
    if (abs(excess) < TOLERANCE || (excess > 0 && squares === 0)) break;
    if (excess > 0) low = logPrecision;
    else high = logPrecision;
    const next = logPrecision + max(-2.0, min(2.0, excess / (squares / total - mean * mean)));
    logPrecision = next > low && next < high ? next : (low + high) / 2;
  }
  for (let at: usize = 0; at < usize(k); at++) store<f32>(weights + at * 4, load<f32>(weights + at * 4) / f32(total));
}
