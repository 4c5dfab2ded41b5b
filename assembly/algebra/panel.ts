import { multiplyTile } from './tile';

/**
 * A panel is eight rows stored column by column, 32 bytes a column, so that a lane is a row: no sum crosses lanes, and
 * a row's result cannot depend on its neighbours. It has room for `cols` rounded up to four.
 */
export function panelBytes(cols: i32): usize {
  return usize((cols + 3) & ~3) << 5;
}

/** Fills a panel with the rows from `first`, less `centre`. Lanes from row `end` on repeat the last row. */
export function loadPanel(x: usize, cols: i32, first: i32, end: i32, centre: usize, panel: usize): void {
  const pitch = usize(cols) << 2;
  for (let half = 0; half < 2; half++) {
    const row = first + half * 4;
    const row0 = x + usize(min(row, end - 1)) * pitch;
    const row1 = x + usize(min(row + 1, end - 1)) * pitch;
    const row2 = x + usize(min(row + 2, end - 1)) * pitch;
    const row3 = x + usize(min(row + 3, end - 1)) * pitch;
    for (let at: usize = 0, to = panel + usize(half << 4); at < pitch; at += 16, to += 128) {
      const middle = v128.load(centre + at);
      const a = f32x4.sub(v128.load(row0 + at), middle);
      const b = f32x4.sub(v128.load(row1 + at), middle);
      const c = f32x4.sub(v128.load(row2 + at), middle);
      const d = f32x4.sub(v128.load(row3 + at), middle);
      const frontAB = v128.shuffle<f32>(a, b, 0, 4, 1, 5);
      const frontCD = v128.shuffle<f32>(c, d, 0, 4, 1, 5);
      const backAB = v128.shuffle<f32>(a, b, 2, 6, 3, 7);
      const backCD = v128.shuffle<f32>(c, d, 2, 6, 3, 7);
      v128.store(to, v128.shuffle<f64>(frontAB, frontCD, 0, 2));
      v128.store(to, v128.shuffle<f64>(frontAB, frontCD, 1, 3), 32);
      v128.store(to, v128.shuffle<f64>(backAB, backCD, 0, 2), 64);
      v128.store(to, v128.shuffle<f64>(backAB, backCD, 1, 3), 96);
    }
  }
}

/** Multiplies a panel by a matrix of `outputs` lines, laid out by `loadLines`. A `triangular` one ends at its diagonal. */
export function mapPanel(panel: usize, cols: i32, lines: usize, outputs: i32, triangular: bool, out: usize): void {
  for (let line = 0; line < outputs; line += 4) {
    const weights = lines + usize(line) * (usize(cols) << 2);
    const count = usize(triangular ? min(cols, line + 4) : cols);
    inline.always(multiplyTile(weights, 16, panel, 32, count, out + (usize(line) << 5)));
  }
}

export function panelValue(panel: usize, col: i32, lane: i32): f32 {
  return load<f32>(panel + (usize(col) << 5) + (usize(lane) << 2));
}

/** Each row's sum of squares, as eight values at `out`. An overflow gives the largest float32, so scores stay finite. */
export function storeSquaredLengths(panel: usize, cols: i32, out: usize): void {
  let low = f32x4.splat(0);
  let high = low;
  for (const end = panel + (usize(cols) << 5); panel < end; panel += 32) {
    low = f32x4.add(low, f32x4.mul(v128.load(panel), v128.load(panel)));
    high = f32x4.add(high, f32x4.mul(v128.load(panel, 16), v128.load(panel, 16)));
  }
  v128.store(out, f32x4.pmin(f32x4.splat(f32.MAX_VALUE), low));
  v128.store(out, f32x4.pmin(f32x4.splat(f32.MAX_VALUE), high), 16);
}
