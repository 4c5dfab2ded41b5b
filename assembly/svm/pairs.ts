/** Stands in for the curvature between two rows that the kernel cannot tell apart. */
const LEAST_CURVATURE: f32 = 1e-12;

/** The lane of `indexes` beside the largest of `values`. */
function indexOfLargest(values: v128, indexes: v128): i32 {
  const swapped = v128.shuffle<f32>(values, values, 2, 3, 0, 1);
  const otherIndexes = v128.shuffle<f32>(indexes, indexes, 2, 3, 0, 1);
  const kept = v128.bitselect(otherIndexes, indexes, f32x4.gt(swapped, values));
  const larger = f32x4.pmax(values, swapped);
  const isSecond = f32x4.extract_lane(larger, 1) > f32x4.extract_lane(larger, 0);
  return isSecond ? i32x4.extract_lane(kept, 1) : i32x4.extract_lane(kept, 0);
}

/** Moves the gradient by the last pair's step, and finds the row that most wants its coefficient to rise. */
function stepAndFindRiser(gradient: usize, bars: usize, bytes: i32, rose: usize, fell: usize, step: f32): i32 {
  const steps = f32x4.splat(step);
  let best = f32x4.splat(f32.NEGATIVE_INFINITY);
  let bestAt = i32x4.splat(0);
  for (let at = 0; at < bytes; at += 16) {
    const change = f32x4.mul(steps, f32x4.sub(v128.load(rose + at), v128.load(fell + at)));
    const slope = f32x4.sub(v128.load(gradient + at), change);
    v128.store(gradient + at, slope);
    const candidate = f32x4.sub(slope, v128.load(bars + at));
    bestAt = v128.bitselect(i32x4.splat(at), bestAt, f32x4.gt(candidate, best));
    best = f32x4.pmax(best, candidate);
  }
  return indexOfLargest(best, i32x4.add(bestAt, i32x4(0, 4, 8, 12)));
}

/** The partner whose fall gains most, by the second-order rule. -1 if none is more than `tolerance` below the riser. */
function findFaller(
  gradient: usize,
  bars: usize,
  bytes: i32,
  diagonal: usize,
  row: usize,
  riser: i32,
  tolerance: f32,
): i32 {
  const top = v128.load32_splat(gradient + riser);
  const own = v128.load32_splat(diagonal + riser);
  // Made from a variable, since V8 would build a constant anew in every turn of the loop.
  const least = f32x4.splat(LEAST_CURVATURE + tolerance * 0);
  const zero = f32x4.splat(0);
  let widest = zero;
  let best = zero;
  let bestAt = i32x4.splat(0);
  for (let at = 0; at < bytes; at += 16) {
    const gap = f32x4.pmax(zero, f32x4.sub(top, f32x4.add(v128.load(gradient + at), v128.load(bars + at))));
    const shared = v128.load(row + at);
    const curvature = f32x4.add(f32x4.sub(own, shared), f32x4.sub(v128.load(diagonal + at), shared));
    const gain = f32x4.div(f32x4.mul(gap, gap), f32x4.pmax(least, curvature));
    bestAt = v128.bitselect(i32x4.splat(at), bestAt, f32x4.gt(gain, best));
    best = f32x4.pmax(best, gain);
    widest = f32x4.pmax(widest, gap);
  }
  if (!v128.any_true(f32x4.gt(widest, f32x4.splat(tolerance)))) return -1;
  return indexOfLargest(best, i32x4.add(bestAt, i32x4(0, 4, 8, 12)));
}

/** A bar is infinite where a coefficient is at its bound and 0 elsewhere, which keeps branches out of the searches. */
function place(at: i32, value: f64, coefficients: usize, lower: usize, upper: usize, bars: usize, bytes: i32): void {
  store<f64>(coefficients + at * 2, value);
  store<f32>(bars + at, value < load<f64>(upper + at * 2) ? 0 : f32.POSITIVE_INFINITY);
  store<f32>(bars + bytes + at, value > load<f64>(lower + at * 2) ? 0 : f32.POSITIVE_INFINITY);
}

/**
 * Sequential minimal optimisation on a working set of `size` rows, a multiple of four. Each iteration raises one
 * coefficient and lowers another by as much. Returns how many it took, which is below `most` once it has converged.
 */
export function optimisePairs(
  size: i32,
  matrix: usize,
  gradient: usize,
  coefficients: usize,
  lower: usize,
  upper: usize,
  scratch: usize,
  tolerance: f32,
  most: i32,
): i32 {
  const bytes = size * 4;
  const diagonal = scratch;
  const bars = scratch + bytes;
  for (let at = 0; at < bytes; at += 4) {
    store<f32>(diagonal + at, load<f32>(matrix + at * size + at));
    place(at, load<f64>(coefficients + at * 2), coefficients, lower, upper, bars, bytes);
  }
  let riser = stepAndFindRiser(gradient, bars, bytes, matrix, matrix, 0);
  for (let iteration = 0; iteration < most; iteration++) {
    if (load<f32>(bars + riser) > 0) return iteration;
    const row = matrix + riser * size;
    const faller = findFaller(gradient, bars + bytes, bytes, diagonal, row, riser, tolerance);
    if (faller < 0) return iteration;
    const rising = load<f64>(coefficients + riser * 2);
    const falling = load<f64>(coefficients + faller * 2);
    const ceiling = load<f64>(upper + riser * 2);
    const floor = load<f64>(lower + faller * 2);
    const shared = load<f32>(row + faller);
    const curvature = load<f32>(diagonal + riser) - shared + (load<f32>(diagonal + faller) - shared);
    const wanted = f64(load<f32>(gradient + riser) - load<f32>(gradient + faller)) / max(curvature, LEAST_CURVATURE);
    const step = min(wanted, min(ceiling - rising, falling - floor));
    place(riser, step === ceiling - rising ? ceiling : rising + step, coefficients, lower, upper, bars, bytes);
    place(faller, step === falling - floor ? floor : falling - step, coefficients, lower, upper, bars, bytes);
    riser = stepAndFindRiser(gradient, bars, bytes, row, matrix + faller * size, f32(step));
  }
  return most;
}
