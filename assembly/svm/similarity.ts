/** Rows stored column by column, so that one row meets 32 others in eight registers with no shuffle. */
export const PANEL = 32;
/** Kernel values that are made and used in one go, while their panels are still in the cache. */
export const BLOCK = 256;

/** A shape is three floats: gamma, coef0 and the degree, which is 0 for the RBF kernel. */
export function gammaOf(shape: usize): f32 {
  return load<f32>(shape);
}

export function coef0Of(shape: usize): f32 {
  return load<f32>(shape, 4);
}

export function degreeOf(shape: usize): i32 {
  return i32(load<f32>(shape, 8));
}

/** Lays the rows of `x` that `picks` names out in panels. The last row fills up the last panel. */
export function packPanels(from: i32, to: i32, thread: i32, x: usize, cols: i32, picks: usize, panels: usize): void {
  for (let at = from; at < ((to + PANEL - 1) & -PANEL); at++) {
    const row = x + usize(load<i32>(picks + usize(min(at, to - 1)) * 4)) * cols * 4;
    const lane = panels + (usize(at & -PANEL) * cols + (at & (PANEL - 1))) * 4;
    for (let col = 0; col < cols; col++) store<f32>(lane + col * PANEL * 4, load<f32>(row + col * 4));
  }
}

/** Distances come from differences, since expanding them into dot products cancels badly on unscaled columns. */
function term(value: v128, other: v128, isDistance: bool): v128 {
  if (!isDistance) return f32x4.mul(value, other);
  const gap = f32x4.sub(other, value);
  return f32x4.mul(gap, gap);
}

function sumTerms(row: usize, panels: usize, count: i32, cols: i32, out: usize, isDistance: bool): void {
  const rowEnd = row + cols * 4;
  for (const end = out + count * 4; out < end; out += PANEL * 4) {
    let a = f32x4.splat(0);
    let b = a;
    let c = a;
    let d = a;
    let e = a;
    let f = a;
    let g = a;
    let h = a;
    let at = row;
    do {
      const value = v128.load32_splat(at);
      a = f32x4.add(a, inline.always(term(value, v128.load(panels), isDistance)));
      b = f32x4.add(b, inline.always(term(value, v128.load(panels, 16), isDistance)));
      c = f32x4.add(c, inline.always(term(value, v128.load(panels, 32), isDistance)));
      d = f32x4.add(d, inline.always(term(value, v128.load(panels, 48), isDistance)));
      e = f32x4.add(e, inline.always(term(value, v128.load(panels, 64), isDistance)));
      f = f32x4.add(f, inline.always(term(value, v128.load(panels, 80), isDistance)));
      g = f32x4.add(g, inline.always(term(value, v128.load(panels, 96), isDistance)));
      h = f32x4.add(h, inline.always(term(value, v128.load(panels, 112), isDistance)));
      panels += PANEL * 4;
      at += 4;
    } while (at < rowEnd);
    v128.store(out, a);
    v128.store(out, b, 16);
    v128.store(out, c, 32);
    v128.store(out, d, 48);
    v128.store(out, e, 64);
    v128.store(out, f, 80);
    v128.store(out, g, 96);
    v128.store(out, h, 112);
  }
}

/** What the kernel is a function of, from one row to `count` others: squared distances for RBF, else dot products. */
export function kernelArguments(row: usize, panels: usize, count: i32, cols: i32, shape: usize, out: usize): void {
  if (degreeOf(shape) === 0) inline.always(sumTerms(row, panels, count, cols, out, true));
  else inline.always(sumTerms(row, panels, count, cols, out, false));
}

/** Kernel values from one row to `count` others. Whole panels are written. */
export function kernelRow(row: usize, panels: usize, count: i32, cols: i32, shape: usize, out: usize): void {
  kernelArguments(row, panels, count, cols, shape, out);
  const end = out + ((count + PANEL - 1) & -PANEL) * 4;
  if (degreeOf(shape) === 0) decay(out, end, gammaOf(shape));
  else raise(out, end, shape);
}

/** exp(-gamma * value) as a power of two: the whole part goes into the exponent bits, and the rest is a series. */
function decay(start: usize, end: usize, gamma: f32): void {
  const rate = f32x4.splat(-gamma * Mathf.LOG2E);
  // Loaded from variables, since V8 would build each constant anew in every turn of the loop.
  const one = f32x4.splat(gamma * 0 + 1);
  const floor = f32x4.mul(one, f32x4.splat(-100));
  const rounder = f32x4.mul(one, f32x4.splat(12582912));
  const c1 = f32x4.mul(one, f32x4.splat(Mathf.LN2));
  const c2 = f32x4.mul(one, f32x4.splat(0.24022650696));
  const c3 = f32x4.mul(one, f32x4.splat(0.05550410866));
  const c4 = f32x4.mul(one, f32x4.splat(0.00961812911));
  const c5 = f32x4.mul(one, f32x4.splat(0.00133335581));
  const c6 = f32x4.mul(one, f32x4.splat(0.0001540353));
  for (let at = start; at < end; at += 16) {
    const power = f32x4.pmax(floor, f32x4.mul(v128.load(at), rate));
    const whole = f32x4.add(power, rounder);
    const rest = f32x4.sub(power, f32x4.sub(whole, rounder));
    const square = f32x4.mul(rest, rest);
    const high = f32x4.add(f32x4.add(c4, f32x4.mul(rest, c5)), f32x4.mul(square, c6));
    const middle = f32x4.add(f32x4.add(c2, f32x4.mul(rest, c3)), f32x4.mul(square, high));
    const series = f32x4.add(one, f32x4.add(f32x4.mul(rest, c1), f32x4.mul(square, middle)));
    v128.store(at, i32x4.add(series, i32x4.shl(whole, 23)));
  }
}

/** (gamma * value + coef0) ** degree, held to finite values so that a wild row still gets a score. */
function raise(start: usize, end: usize, shape: usize): void {
  const gamma = f32x4.splat(gammaOf(shape));
  const coef0 = f32x4.splat(coef0Of(shape));
  const degree = degreeOf(shape);
  // Made from a variable, since V8 would build a constant anew in every turn of the loop.
  const largest = f32x4.splat(f32.MAX_VALUE + coef0Of(shape) * 0);
  const smallest = f32x4.neg(largest);
  for (let at = start; at < end; at += 16) {
    const base = f32x4.add(f32x4.mul(v128.load(at), gamma), coef0);
    let power = base;
    for (let times = 1; times < degree; times++) power = f32x4.mul(power, base);
    v128.store(at, f32x4.pmax(smallest, f32x4.pmin(largest, power)));
  }
}
