function halve(at: usize, value: f32, bytes: usize): usize {
  return at + usize(load<f32>(at + bytes - 4) < value) * bytes;
}

/** A search of 255 cuts with no branch, so that the searches of successive rows overlap. */
function binOfNumber(cuts: usize, value: f32): u32 {
  const coarse = halve(halve(halve(halve(cuts, value, 512), value, 256), value, 128), value, 64);
  const fine = halve(halve(halve(halve(coarse, value, 32), value, 16), value, 8), value, 4);
  return select<u32>(u32((fine - cuts) >> 2) + 1, 0, value === value);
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
    const table = cuts + (col << 10);
    const end = bins + col * stride + usize(rows);
    let value = x + (col << 2);
    if (count === 0) {
      for (let bin = bins + col * stride; bin < end; bin++, value += rowBytes) {
        store<u8>(bin, binOfNumber(table, load<f32>(value)));
      }
    } else if (count > 0) {
      for (let bin = bins + col * stride; bin < end; bin++, value += rowBytes) {
        store<u8>(bin, binOfCategory(count, load<f32>(value)));
      }
    }
  }
}
