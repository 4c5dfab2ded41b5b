/** How many of sixteen cuts lie below a value. */
function countBelow(a: v128, b: v128, c: v128, d: v128, value: v128): usize {
  const low = i16x8.narrow_i32x4_s(f32x4.lt(a, value), f32x4.lt(b, value));
  const high = i16x8.narrow_i32x4_s(f32x4.lt(c, value), f32x4.lt(d, value));
  return usize(popcnt(i8x16.bitmask(i8x16.narrow_i16x8_s(low, high))));
}

/** The last cut in each of four groups of sixteen. */
function groupEnds(cuts: usize): v128 {
  return f32x4(load<f32>(cuts, 60), load<f32>(cuts, 124), load<f32>(cuts, 188), load<f32>(cuts, 252));
}

/** Finds a value's group of sixteen cuts and then its place there, with no branch. The last cut is infinite. */
function binNumbers(cuts: usize, first: usize, rowBytes: usize, bins: usize, end: usize): void {
  const a = inline.always(groupEnds(cuts));
  const b = inline.always(groupEnds(cuts + 256));
  const c = inline.always(groupEnds(cuts + 512));
  const d = inline.always(groupEnds(cuts + 768));
  for (let bin = bins, at = first; bin < end; bin++, at += rowBytes) {
    const value = v128.load32_splat(at);
    const group = inline.always(countBelow(a, b, c, d, value));
    const own = cuts + (group << 6);
    const place = inline.always(
      countBelow(v128.load(own), v128.load(own, 16), v128.load(own, 32), v128.load(own, 48), value),
    );
    // No cut is below NaN, so its bin is 0.
    store<u8>(bin, (group << 4) + place + usize((load<u32>(at) & 0x7fffffff) <= 0x7f800000));
  }
}

function binOfCategory(levels: i32, value: f32): u32 {
  return value >= 0 && value < f32(levels) && value === floor(value) ? u32(value) + 1 : 0;
}

/**
 * Turns rows of floats into columns of bytes, `stride` apart. Bin 0 is a missing value. `levels` holds, for each
 * column, its number of categories, 0 for a number, or -1 if nothing reads it.
 */
export function binBlock(x: usize, rows: i32, cols: i32, cuts: usize, levels: usize, bins: usize, stride: usize): void {
  const rowBytes = usize(cols) << 2;
  for (let col: usize = 0; col < usize(cols); col++) {
    const count = load<i32>(levels + (col << 2));
    const start = bins + col * stride;
    if (count === 0) binNumbers(cuts + (col << 10), x + (col << 2), rowBytes, start, start + usize(rows));
    if (count <= 0) continue;
    for (let row: usize = 0; row < usize(rows); row++) {
      store<u8>(start + row, binOfCategory(count, load<f32>(x + row * rowBytes + (col << 2))));
    }
  }
}
