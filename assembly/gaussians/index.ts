import { loadPanel, mapPanel, panelBytes, storeSquaredLengths } from '../algebra/panel';

/** A component this far below the likeliest, in log density, adds less than float32 can hold. */
const NEGLIGIBLE: f32 = -16;

/**
 * Squared Mahalanobis distances, `pitch` float32 values a Gaussian. A whitener is a triangle laid out by `loadLines`, or one
 * factor a column if `diagonal`. Slices start at multiples of eight, and `pitch` is one too.
 */
export function squaredDistances(
  from: i32,
  to: i32,
  thread: i32,
  x: usize,
  cols: i32,
  means: usize,
  whiteners: usize,
  diagonal: i32,
  components: i32,
  scratch: usize,
  pitch: usize,
  out: usize,
): void {
  const panel = scratch + usize(thread) * 3 * panelBytes(cols);
  const whitened = panel + panelBytes(cols);
  const meanBytes = usize(cols) << 2;
  const whitenerBytes = diagonal ? meanBytes : meanBytes * usize((cols + 3) & ~3);
  for (let first = from; first < to; first += 8) {
    for (let component: usize = 0; component < usize(components); component++) {
      const whitener = whiteners + component * whitenerBytes;
      loadPanel(x, cols, first, to, means + component * meanBytes, panel);
      if (diagonal) scalePanel(panel, cols, whitener, whitened);
      else mapPanel(panel, cols, whitener, cols, true, whitened);
      storeSquaredLengths(whitened, cols, out + ((component * pitch + usize(first)) << 2));
    }
  }
}

function scalePanel(panel: usize, cols: i32, factors: usize, out: usize): void {
  for (let at: usize = 0; at < usize(cols) << 5; at += 32, factors += 4) {
    v128.store(out + at, f32x4.mul(v128.load32_splat(factors), v128.load(panel + at)));
    v128.store(out + at, f32x4.mul(v128.load32_splat(factors), v128.load(panel + at, 16)), 16);
  }
}

/**
 * Turns each row's squared distances into its components' shares of it, in place, and writes its negative log density.
 * `peaks` holds each weighted component's log density at its mean.
 */
export function shareRows(
  from: i32,
  to: i32,
  thread: i32,
  shares: usize,
  pitch: usize,
  peaks: usize,
  components: i32,
  out: usize,
): void {
  const step = pitch << 2;
  for (let row = usize(from); row < usize(to); row++) {
    const first = shares + (row << 2);
    const end = first + usize(components) * step;
    let top = -f32.MAX_VALUE;
    for (let at = first, peak = peaks; at < end; at += step, peak += 4) {
      const density = load<f32>(peak) - 0.5 * load<f32>(at);
      store<f32>(at, density);
      top = max(top, density);
    }
    let total: f32 = 0;
    for (let at = first; at < end; at += step) {
      const gap = load<f32>(at) - top;
      const share: f32 = gap < NEGLIGIBLE ? 0 : Mathf.exp(gap);
      store<f32>(at, share);
      total += share;
    }
    for (let at = first; at < end; at += step) store<f32>(at, load<f32>(at) / total);
    store<f64>(out + (row << 3), -(f64(top) + f64(Mathf.log(total))));
  }
}

/**
 * Adds to each column's part `factor` times its Shapley value in the squared distance to one Gaussian: its gap from the
 * mean times the same entry of W'W gap. `factors` holds one a row. `triangle` is W, line after line, or its diagonal.
 */
export function addContributions(
  from: i32,
  to: i32,
  thread: i32,
  x: usize,
  cols: i32,
  mean: usize,
  triangle: usize,
  diagonal: i32,
  factors: usize,
  out: usize,
): void {
  const width = usize(cols);
  for (let row = usize(from); row < usize(to); row++) {
    const factor = f64(load<f32>(factors + (row << 2)));
    if (factor === 0) continue;
    const values = x + row * (width << 2);
    const parts = out + row * ((width + 1) << 3);
    for (let line: usize = 0; line < width; line++) {
      const weights = diagonal ? triangle : triangle + ((line * (line + 1)) << 1);
      const first = diagonal ? line : 0;
      let whitened: f64 = 0;
      for (let col = first; col <= line; col++) whitened += term(values, mean, weights, col);
      for (let col = first; col <= line; col++) {
        const at = parts + (col << 3);
        store<f64>(at, load<f64>(at) + factor * whitened * term(values, mean, weights, col));
      }
    }
  }
}

function term(values: usize, mean: usize, weights: usize, col: usize): f64 {
  const at = col << 2;
  return f64(load<f32>(weights + at)) * (f64(load<f32>(values + at)) - f64(load<f32>(mean + at)));
}
