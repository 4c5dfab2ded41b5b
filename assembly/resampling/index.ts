/** Makes rows that lie `steps` of the way from their origins to their partners. `moves` is all ones in a numeric column. */
export function interpolate(
  from: i32,
  to: i32,
  thread: i32,
  parents: usize,
  cols: i32,
  moves: usize,
  origins: usize,
  partners: usize,
  steps: usize,
  out: usize,
): void {
  const bytes = cols * 4;
  const end = out + usize(to) * bytes;
  for (let row = from; row < to; row++) {
    const origin = parents + usize(load<i32>(origins + row * 4)) * bytes;
    const partner = parents + usize(load<i32>(partners + row * 4)) * bytes;
    const step = v128.load32_splat(steps + row * 4);
    const target = out + usize(row) * bytes;
    for (let at = 0; at < bytes; at += 16) {
      const start = v128.load(origin + at);
      const shift = f32x4.sub(f32x4.mul(step, v128.load(partner + at)), f32x4.mul(step, start));
      // Where either parent's value is missing, the origin's stands.
      const value = f32x4.add(start, v128.and(shift, v128.and(v128.load(moves + at), f32x4.eq(shift, shift))));
      // A vector may spill into the next row, which is written later, but not into another thread's slice.
      if (target + at + 16 <= end) v128.store(target + at, value);
      else storeUpTo(target + at, end, value);
    }
  }
}

function storeUpTo(at: usize, end: usize, value: v128): void {
  for (; at < end; at += 4) {
    v128.store32_lane(at, value, 0);
    value = v128.shuffle<f32>(value, value, 1, 2, 3, 0);
  }
}
