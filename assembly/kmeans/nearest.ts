/** Squared distances from a row to eight centroids stored column by column, as eight values at `out`. */
export function storeDistances(row: usize, cols: i32, centroids: usize, out: usize): void {
  let low = f32x4.splat(0);
  let high = low;
  for (const end = row + (usize(cols) << 2); row < end; row += 4, centroids += 32) {
    const value = v128.load32_splat(row);
    const lowGap = f32x4.sub(value, v128.load(centroids));
    const highGap = f32x4.sub(value, v128.load(centroids, 16));
    low = f32x4.add(low, f32x4.mul(lowGap, lowGap));
    high = f32x4.add(high, f32x4.mul(highGap, highGap));
  }
  v128.store(out, low);
  v128.store(out, high, 16);
}

/**
 * The nearest of `k` centroids, the first of them in a tie. Leaves the squared distances to it and to the next nearest
 * at `scratch`, which has room for eight.
 */
export function nearestCentroid(row: usize, cols: i32, centroids: usize, k: i32, scratch: usize): i32 {
  // Floats that are not negative sort as their bits do, and integers are compared without a branch.
  let best = reinterpret<i32>(f32.MAX_VALUE);
  let second = best;
  let nearest = 0;
  for (let first = 0; first < k; first += 8) {
    inline.always(storeDistances(row, cols, centroids + usize(first) * (usize(cols) << 2), scratch));
    for (let lane = 0, lanes = min(8, k - first); lane < lanes; lane++) {
      const distance = load<i32>(scratch + (usize(lane) << 2));
      second = min(second, max(best, distance));
      nearest = select(first + lane, nearest, distance < best);
      best = min(best, distance);
    }
  }
  store<i32>(scratch, best);
  store<i32>(scratch, second, 4);
  return nearest;
}
