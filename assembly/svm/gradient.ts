import { addScaled } from '../linear/vectors';
import { BLOCK, kernelRow } from './similarity';

/** The kernel matrix of a working set, whose rows are `stride` values apart. */
export function fillMatrix(
  from: i32,
  to: i32,
  thread: i32,
  x: usize,
  cols: i32,
  shape: usize,
  picks: usize,
  panels: usize,
  stride: i32,
  out: usize,
): void {
  for (let first = 0; first < stride; first += BLOCK) {
    const block = panels + usize(first) * cols * 4;
    for (let at = from; at < to; at++) {
      const row = x + usize(load<i32>(picks + at * 4)) * cols * 4;
      kernelRow(row, block, min(BLOCK, stride - first), cols, shape, out + (at * stride + first) * 4);
    }
  }
}

/**
 * Takes moved coefficients out of one block of the gradient. A move is a row, its slot in the cache, and whether the
 * slot must first be filled. The cache is stored block by block, so each thread reads only what it wrote.
 */
export function applyMoves(
  from: i32,
  to: i32,
  thread: i32,
  x: usize,
  cols: i32,
  shape: usize,
  panels: usize,
  cache: usize,
  slots: i32,
  moves: usize,
  changes: usize,
  count: i32,
  gradient: usize,
): void {
  const block = panels + usize(from) * cols * 4;
  for (let at = 0; at < count; at++, moves += 12) {
    const values = cache + (usize(from) * slots + load<i32>(moves, 4) * BLOCK) * 4;
    if (load<i32>(moves, 8)) kernelRow(x + usize(load<i32>(moves)) * cols * 4, block, to - from, cols, shape, values);
    addScaled(gradient + usize(from) * 8, -load<f64>(changes + at * 8), values, to - from);
  }
}
