import { multiplyTile } from './tile';

/** Rows that are summed in float32 before the sums move to float64. */
const BLOCK_ROWS = 128;

/**
 * Adds rows to their slice's float64 totals: `width` (`cols` rounded up to four) weighted sums about `centre`, four
 * places for the weight, then the products: `width` of them if `diagonal`, or else the upper part of a square.
 * `weights` may be 0 for none. `scratch` holds BLOCK_ROWS * (width + 1) values a thread.
 */
export function addMoments(
  from: i32,
  to: i32,
  thread: i32,
  x: usize,
  cols: i32,
  weights: usize,
  centre: usize,
  diagonal: i32,
  scratch: usize,
  grain: i32,
  totals: usize,
  totalsBytes: usize,
): void {
  const pitch = usize((cols + 3) & ~3) << 2;
  const roots = scratch + usize(thread) * BLOCK_ROWS * (pitch + 4);
  const block = roots + BLOCK_ROWS * 4;
  const sums = totals + usize(from / grain) * totalsBytes;
  const products = sums + pitch * 2 + 32;
  let totalWeight: f64 = 0;
  for (let row = from; row < to; ) {
    let count: usize = 0;
    for (; row < to && count < usize(BLOCK_ROWS); row++) {
      const weight: f32 = weights ? load<f32>(weights + (usize(row) << 2)) : 1;
      if (weight === 0) continue;
      totalWeight += weight;
      const root = sqrt<f32>(weight);
      store<f32>(roots + (count << 2), root);
      packRow(x + usize(row) * (usize(cols) << 2), centre, f32x4.splat(root), block + count * pitch, pitch);
      count++;
    }
    addSums(block, roots, count, pitch, sums);
    // The roots have been used, so their place is free to hold a tile.
    if (diagonal) addSquares(block, count, pitch, products);
    else addProducts(block, count, pitch, products, roots);
  }
  store<f64>(sums + pitch * 2, load<f64>(sums + pitch * 2) + totalWeight);
}

/** The last vector runs into the next row. Those lanes reach only totals that nobody reads. */
function packRow(row: usize, centre: usize, root: v128, packed: usize, pitch: usize): void {
  for (let at: usize = 0; at < pitch; at += 16) {
    v128.store(packed + at, f32x4.mul(root, f32x4.sub(v128.load(row + at), v128.load(centre + at))));
  }
}

function addTo(total: usize, sum: v128): void {
  const high = v128.shuffle<f64>(sum, sum, 1, 1);
  v128.store(total, f64x2.add(v128.load(total), f64x2.promote_low_f32x4(sum)));
  v128.store(total, f64x2.add(v128.load(total, 16), f64x2.promote_low_f32x4(high)), 16);
}

function addSums(block: usize, roots: usize, count: usize, pitch: usize, sums: usize): void {
  for (let col: usize = 0; col < pitch; col += 32) {
    let low = f32x4.splat(0);
    let high = low;
    for (let root = roots, at = block + col, end = roots + (count << 2); root < end; root += 4, at += pitch) {
      const factor = v128.load32_splat(root);
      low = f32x4.add(low, f32x4.mul(factor, v128.load(at)));
      high = f32x4.add(high, f32x4.mul(factor, v128.load(at, 16)));
    }
    addTo(sums + col * 2, low);
    if (col + 16 < pitch) addTo(sums + col * 2 + 32, high);
  }
}

function addSquares(block: usize, count: usize, pitch: usize, squares: usize): void {
  for (let col: usize = 0; col < pitch; col += 16) {
    let sum = f32x4.splat(0);
    for (let at = block + col, end = at + count * pitch; at < end; at += pitch) {
      sum = f32x4.add(sum, f32x4.mul(v128.load(at), v128.load(at)));
    }
    addTo(squares + col * 2, sum);
  }
}

function addProducts(block: usize, count: usize, pitch: usize, products: usize, scratch: usize): void {
  for (let first: usize = 0; first < pitch; first += 16) {
    const line = products + (first >> 2) * pitch * 2;
    let second = first;
    for (; second + 32 <= pitch; second += 32) {
      addWideTile(block + first, block + second, count, pitch, line + second * 2, scratch);
    }
    if (second < pitch) addNarrowTile(block + first, block + second, count, pitch, line + second * 2);
  }
}

function addWideTile(left: usize, right: usize, count: usize, pitch: usize, tile: usize, scratch: usize): void {
  inline.always(multiplyTile(left, pitch, right, pitch, count, scratch));
  for (const end = scratch + 128; scratch < end; scratch += 32, tile += pitch * 2) {
    addTo(tile, v128.load(scratch));
    addTo(tile + 32, v128.load(scratch, 16));
  }
}

function addNarrowTile(left: usize, right: usize, count: usize, pitch: usize, tile: usize): void {
  let sum0 = f32x4.splat(0);
  let sum1 = sum0;
  let sum2 = sum0;
  let sum3 = sum0;
  for (const end = left + count * pitch; left < end; left += pitch, right += pitch) {
    const values = v128.load(right);
    sum0 = f32x4.add(sum0, f32x4.mul(v128.load32_splat(left), values));
    sum1 = f32x4.add(sum1, f32x4.mul(v128.load32_splat(left, 4), values));
    sum2 = f32x4.add(sum2, f32x4.mul(v128.load32_splat(left, 8), values));
    sum3 = f32x4.add(sum3, f32x4.mul(v128.load32_splat(left, 12), values));
  }
  addTo(tile, sum0);
  addTo(tile + pitch * 2, sum1);
  addTo(tile + pitch * 4, sum2);
  addTo(tile + pitch * 6, sum3);
}
