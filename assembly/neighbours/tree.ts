// A k-d tree whose leaves are all full but the last. A row's "position" is its place in the tree's order.
// A "measure" is a distance before any root is taken: squared for Euclidean, plain for Manhattan.

export const LEAF_ROWS = 64;
/** A panel holds this many rows on a 16-bit grid: half their squared norms, then their columns two at a time. */
export const PANEL_ROWS = 16;
export const PANEL_LINE: usize = PANEL_ROWS * 4;

/** Nodes lie in preorder, so a left child follows its parent. */
@unmanaged
export class Node {
  from: i32;
  to: i32;
  /** 1 at the root, and 0 until the parent has been split. */
  level: i32;
  /** 0 in a leaf. */
  right: i32;
  column: i32;
  threshold: f32;
}

/** Written by src/methods/neighbours/tree.ts, in this order. */
@unmanaged
export class Tree {
  rows: i32;
  cols: i32;
  /** Bytes in a row of `points` or a corner of a box: whole vectors, padded with zeros. */
  rowBytes: usize;
  columnPairs: usize;
  manhattan: i32;
  /** The caller's row at each position. */
  order: usize;
  points: usize;
  panels: usize;
  nodes: usize;
  boxes: usize;
  /** In float64: cells a unit, the outermost cell, then each column's centre. */
  grid: usize;
  scratch: usize;
  scratchBytes: usize;

  @inline node(index: i32): Node {
    return changetype<Node>(this.nodes + usize(index) * offsetof<Node>());
  }

  @inline box(index: i32): usize {
    return this.boxes + usize(index) * 2 * this.rowBytes;
  }

  @inline point(position: i32): usize {
    return this.points + usize(position) * this.rowBytes;
  }

  @inline panel(position: i32): usize {
    return this.panels + (usize(position) / PANEL_ROWS) * (this.columnPairs + 1) * PANEL_LINE;
  }

  @inline rowAt(position: i32): i32 {
    return load<i32>(this.order + usize(position) * 4);
  }

  @inline distance(measure: f64): f64 {
    return this.manhattan ? measure : sqrt(measure);
  }
}

/**
 * Writes a row's cells, two every `stride` bytes, and returns their squared norm. Rounding moves a gap by at most one
 * cell, and clamping only shrinks it, so distances on the grid give a safe lower bound.
 */
export function placeOnGrid(tree: Tree, point: usize, cells: usize, stride: usize): i32 {
  const scale = f64x2.splat(load<f64>(tree.grid));
  const edge = f64x2.splat(load<f64>(tree.grid, 8));
  let norm = 0;
  for (let pair: usize = 0; pair < tree.columnPairs; pair++) {
    const values = f64x2.promote_low_f32x4(v128.load64_zero(point + pair * 8));
    const scaled = f64x2.mul(f64x2.sub(values, v128.load(tree.grid + pair * 16, 16)), scale);
    const whole = i32x4.trunc_sat_f64x2_s_zero(f64x2.nearest(f64x2.pmin(f64x2.pmax(scaled, f64x2.neg(edge)), edge)));
    const narrow = i16x8.narrow_i32x4_s(whole, whole);
    store<i32>(cells + pair * stride, i32x4.extract_lane(narrow, 0));
    norm += i32x4.extract_lane(i32x4.dot_i16x8_s(narrow, narrow), 0);
  }
  return norm;
}
