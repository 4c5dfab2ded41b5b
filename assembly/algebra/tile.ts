/**
 * Sums `count` products of four weights with eight values, as four runs of eight at `out`: as many sums as stay in
 * registers. The steps are the bytes from one product's inputs to the next's.
 */
export function multiplyTile(
  weights: usize,
  weightsStep: usize,
  values: usize,
  valuesStep: usize,
  count: usize,
  out: usize,
): void {
  let low0 = f32x4.splat(0);
  let low1 = low0;
  let low2 = low0;
  let low3 = low0;
  let high0 = low0;
  let high1 = low0;
  let high2 = low0;
  let high3 = low0;
  for (const end = values + count * valuesStep; values < end; values += valuesStep, weights += weightsStep) {
    const low = v128.load(values);
    const high = v128.load(values, 16);
    let weight = v128.load32_splat(weights);
    low0 = f32x4.add(low0, f32x4.mul(weight, low));
    high0 = f32x4.add(high0, f32x4.mul(weight, high));
    weight = v128.load32_splat(weights, 4);
    low1 = f32x4.add(low1, f32x4.mul(weight, low));
    high1 = f32x4.add(high1, f32x4.mul(weight, high));
    weight = v128.load32_splat(weights, 8);
    low2 = f32x4.add(low2, f32x4.mul(weight, low));
    high2 = f32x4.add(high2, f32x4.mul(weight, high));
    weight = v128.load32_splat(weights, 12);
    low3 = f32x4.add(low3, f32x4.mul(weight, low));
    high3 = f32x4.add(high3, f32x4.mul(weight, high));
  }
  v128.store(out, low0);
  v128.store(out, high0, 16);
  v128.store(out, low1, 32);
  v128.store(out, high1, 48);
  v128.store(out, low2, 64);
  v128.store(out, high2, 80);
  v128.store(out, low3, 96);
  v128.store(out, high3, 112);
}
