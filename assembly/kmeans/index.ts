import { nearestCentroid, storeDistances } from './nearest';

/** A cache line, so that threads share none. */
const SCRATCH_BYTES: usize = 64;

/** Each row's distance to its nearest centroid, or with `wantsCluster` that centroid's number. */
export function scoreRows(
  from: i32,
  to: i32,
  thread: i32,
  x: usize,
  cols: i32,
  centroids: usize,
  k: i32,
  wantsCluster: i32,
  scratch: usize,
  out: usize,
): void {
  scratch += usize(thread) * SCRATCH_BYTES;
  for (let row = usize(from); row < usize(to); row++) {
    const nearest = nearestCentroid(x + row * (usize(cols) << 2), cols, centroids, k, scratch);
    store<f64>(out + (row << 3), wantsCluster ? f64(nearest) : f64(sqrt<f32>(load<f32>(scratch))));
  }
}

/** Each row's mean, over `sets` sets of `k` centroids (a multiple of eight), of its distance to the set's nearest. */
export function meanDistances(
  from: i32,
  to: i32,
  thread: i32,
  x: usize,
  cols: i32,
  centroids: usize,
  k: i32,
  sets: i32,
  scratch: usize,
  out: usize,
): void {
  scratch += usize(thread) * SCRATCH_BYTES;
  const pitch = usize(cols) << 2;
  for (let row = usize(from); row < usize(to); row++) {
    let total: f64 = 0;
    for (let set = 0, group = centroids; set < sets; set++) {
      let least = f32x4.splat(f32.MAX_VALUE);
      for (let first = 0; first < k; first += 8, group += pitch << 3) {
        inline.always(storeDistances(x + row * pitch, cols, group, scratch));
        least = f32x4.pmin(least, f32x4.pmin(v128.load(scratch), v128.load(scratch, 16)));
      }
      least = f32x4.pmin(least, v128.shuffle<f32>(least, least, 2, 3, 0, 1));
      least = f32x4.pmin(least, v128.shuffle<f32>(least, least, 1, 0, 3, 2));
      total += sqrt<f32>(f32x4.extract_lane(least, 0));
    }
    store<f64>(out + (row << 3), total / sets);
  }
}

/** Adds `factor` times each row's distance to its `cols + 1` parts, shared among the columns by their squared gaps. */
export function addContributions(
  from: i32,
  to: i32,
  thread: i32,
  x: usize,
  cols: i32,
  centroids: usize,
  k: i32,
  factor: f64,
  scratch: usize,
  out: usize,
): void {
  scratch += usize(thread) * SCRATCH_BYTES;
  const width = usize(cols);
  for (let row = usize(from); row < usize(to); row++) {
    const values = x + row * (width << 2);
    const nearest = usize(nearestCentroid(values, cols, centroids, k, scratch));
    const centroid = centroids + (((nearest & ~7) * width + (nearest & 7)) << 2);
    let total: f64 = 0;
    for (let col: usize = 0; col < width; col++) total += squaredGap(values, centroid, col);
    const scale = total > 0 ? (factor * f64(sqrt<f32>(load<f32>(scratch)))) / total : 0;
    for (let col: usize = 0, at = out + row * ((width + 1) << 3); col < width; col++, at += 8) {
      store<f64>(at, load<f64>(at) + scale * squaredGap(values, centroid, col));
    }
  }
}

function squaredGap(values: usize, centroid: usize, col: usize): f64 {
  const gap = f64(load<f32>(values + (col << 2))) - f64(load<f32>(centroid + (col << 5)));
  return gap * gap;
}

/**
 * Hamerly's assignment. A row keeps a bound above the distance to its centroid and one below the distance to any other,
 * and is measured only when they cross. `shifts` holds, for each centroid, its last move and the others' longest.
 */
export function assignRows(
  from: i32,
  to: i32,
  thread: i32,
  x: usize,
  cols: i32,
  centroids: usize,
  k: i32,
  shifts: usize,
  labels: usize,
  uppers: usize,
  lowers: usize,
  scratch: usize,
): void {
  scratch += usize(thread) * SCRATCH_BYTES;
  for (let at = usize(from) << 2; at < usize(to) << 2; at += 4) {
    const shift = shifts + (usize(load<i32>(labels + at)) << 3);
    let upper = load<f32>(uppers + at) + load<f32>(shift);
    let lower = load<f32>(lowers + at) - load<f32>(shift, 4);
    if (!(upper < lower)) {
      store<i32>(labels + at, inline.always(nearestCentroid(x + at * usize(cols), cols, centroids, k, scratch)));
      upper = sqrt<f32>(load<f32>(scratch));
      lower = sqrt<f32>(load<f32>(scratch, 4));
    }
    store<f32>(uppers + at, upper);
    store<f32>(lowers + at, lower);
  }
}

/**
 * Moves each row whose label is not the one in `counted` (at first -1) between the clusters' float64 totals: `cols`
 * sums, the weight and the rows. `weights` may be 0 for none. The slices must run in order, on one thread.
 */
export function moveRows(
  from: i32,
  to: i32,
  thread: i32,
  x: usize,
  cols: i32,
  weights: usize,
  labels: usize,
  counted: usize,
  totals: usize,
): void {
  const pitch = usize(cols + 2) << 3;
  for (let at = usize(from) << 2; at < usize(to) << 2; at += 4) {
    const label = load<i32>(labels + at);
    const before = load<i32>(counted + at);
    if (label === before) continue;
    store<i32>(counted + at, label);
    const weight: f64 = weights ? load<f32>(weights + at) : 1;
    addRow(x + at * usize(cols), cols, weight, totals + usize(label) * pitch);
    if (before >= 0) addRow(x + at * usize(cols), cols, -weight, totals + usize(before) * pitch);
  }
}

function addRow(row: usize, cols: i32, weight: f64, total: usize): void {
  const end = row + (usize(cols) << 2);
  for (const factor = f64x2.splat(weight); row + 8 <= end; row += 8, total += 16) {
    v128.store(total, f64x2.add(v128.load(total), f64x2.mul(factor, f64x2.promote_low_f32x4(v128.load64_zero(row)))));
  }
  if (row < end) {
    store<f64>(total, load<f64>(total) + weight * f64(load<f32>(row)));
    total += 8;
  }
  store<f64>(total, load<f64>(total) + weight);
  store<f64>(total, load<f64>(total, 8) + copysign<f64>(1, weight), 8);
}

/**
 * For each of eight candidate centroids, what each row's `costs` (weight times squared distance to the nearest centroid)
 * would become, and each slice's total of them.
 */
export function tryCandidates(
  from: i32,
  to: i32,
  thread: i32,
  x: usize,
  cols: i32,
  weights: usize,
  candidates: usize,
  costs: usize,
  newCosts: usize,
  grain: i32,
  totals: usize,
): void {
  let lowTotal = f32x4.splat(0);
  let highTotal = lowTotal;
  for (let at = usize(from) << 2; at < usize(to) << 2; at += 4) {
    const out = newCosts + (at << 3);
    inline.always(storeDistances(x + at * usize(cols), cols, candidates, out));
    const weight = f32x4.splat(weights ? load<f32>(weights + at) : 1);
    const cost = v128.load32_splat(costs + at);
    const low = f32x4.pmin(cost, f32x4.mul(weight, v128.load(out)));
    const high = f32x4.pmin(cost, f32x4.mul(weight, v128.load(out, 16)));
    v128.store(out, low);
    v128.store(out, high, 16);
    lowTotal = f32x4.add(lowTotal, low);
    highTotal = f32x4.add(highTotal, high);
  }
  v128.store(totals + (usize(from / grain) << 5), lowTotal);
  v128.store(totals + (usize(from / grain) << 5), highTotal, 16);
}
