function widePair(values: usize): v128 {
  return f64x2.promote_low_f32x4(v128.load64_zero(values));
}

/** The dot product of float32 `values` with float64 `weights`, in float64. */
export function wideDot(values: usize, weights: usize, count: i32): f64 {
  let low = f64x2.splat(0);
  let high = low;
  for (const end = values + (count & -4) * 4; values < end; values += 16, weights += 32) {
    low = f64x2.add(low, f64x2.mul(widePair(values), v128.load(weights)));
    high = f64x2.add(high, f64x2.mul(widePair(values + 8), v128.load(weights, 16)));
  }
  low = f64x2.add(low, high);
  let total = f64x2.extract_lane(low, 0) + f64x2.extract_lane(low, 1);
  for (let at = 0; at < (count & 3); at++) total += f64(load<f32>(values + at * 4)) * load<f64>(weights + at * 8);
  return total;
}

/** Adds `factor` times float32 `values` to float64 `totals`. */
export function addScaled(totals: usize, factor: f64, values: usize, count: i32): void {
  const factors = f64x2.splat(factor);
  for (const end = values + (count & -4) * 4; values < end; values += 16, totals += 32) {
    v128.store(totals, f64x2.add(v128.load(totals), f64x2.mul(factors, widePair(values))));
    v128.store(totals, f64x2.add(v128.load(totals, 16), f64x2.mul(factors, widePair(values + 8))), 16);
  }
  for (let at = 0; at < (count & 3); at++) {
    store<f64>(totals + at * 8, load<f64>(totals + at * 8) + factor * load<f32>(values + at * 4));
  }
}
