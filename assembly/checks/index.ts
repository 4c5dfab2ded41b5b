/** The index of the first value that is infinite, or NaN where `allowMissing` is 0. -1 if there is none. */
export function firstUnusable(values: usize, count: i32, allowMissing: i32): i32 {
  const infinity = f32x4.splat(f32.POSITIVE_INFINITY);
  let index = 0;
  // Whole vectors are cleared sixteen values at a time, and the scalar loop names the culprit.
  for (; index + 16 <= count; index += 16) {
    const at = values + (usize(index) << 2);
    const low = i32x4.max_s(f32x4.abs(v128.load(at)), f32x4.abs(v128.load(at, 16)));
    const high = i32x4.max_s(f32x4.abs(v128.load(at, 32)), f32x4.abs(v128.load(at, 48)));
    if (!v128.any_true(i32x4.ge_s(i32x4.max_s(low, high), infinity))) continue;
    const found = scan(values, index, index + 16, allowMissing);
    if (found >= 0) return found;
  }
  return scan(values, index, count, allowMissing);
}

function scan(values: usize, from: i32, to: i32, allowMissing: i32): i32 {
  for (let index = from; index < to; index++) {
    const value = load<f32>(values + (usize(index) << 2));
    if (!isFinite(value) && !(allowMissing && isNaN(value))) return index;
  }
  return -1;
}
