import { LEAF_ROWS, Node, PANEL_LINE, PANEL_ROWS, placeOnGrid, Tree } from './tree';

const ROWS_SAMPLED = 64;

function valueAt(tree: Tree, x: usize, position: i32, column: i32): f32 {
  return load<f32>(x + (usize(tree.rowAt(position)) * tree.cols + column) * 4);
}

/** Picks the column that varies most in a sample of the node's rows, with its mean as a first threshold. */
function chooseColumn(tree: Tree, x: usize, node: Node): void {
  const stride = (node.to - node.from) / ROWS_SAMPLED;
  let widest: f64 = -1;
  for (let column = 0; column < tree.cols; column++) {
    const origin = f64(valueAt(tree, x, node.from, column));
    let sum: f64 = 0;
    let squares: f64 = 0;
    for (let index = 1; index < ROWS_SAMPLED; index++) {
      const gap = f64(valueAt(tree, x, node.from + index * stride, column)) - origin;
      sum += gap;
      squares += gap * gap;
    }
    const spread = squares - (sum * sum) / ROWS_SAMPLED;
    if (spread <= widest) continue;
    widest = spread;
    node.column = column;
    node.threshold = f32(origin + sum / ROWS_SAMPLED);
  }
}

/** Moves the keys below `pivot`, or up to it, to the front, without a branch. Returns where the rest start. */
function partition(order: usize, keys: usize, from: i32, to: i32, pivot: f32, takesEqual: bool): i32 {
  let front = usize(from) * 4;
  for (let at = front; at < usize(to) * 4; at += 4) {
    const key = load<f32>(keys + at);
    const row = load<i32>(order + at);
    store<f32>(keys + at, load<f32>(keys + front));
    store<i32>(order + at, load<i32>(order + front));
    store<f32>(keys + front, key);
    store<i32>(order + front, row);
    front += usize(i32(key < pivot) | (i32(takesEqual) & i32(key === pivot))) * 4;
  }
  return i32(front / 4);
}

function selectRank(order: usize, keys: usize, start: i32, end: i32, rank: i32): void {
  let from = start;
  let to = end;
  for (let draw: u32 = rank; to - from > 1; ) {
    draw = draw * 1664525 + 1013904223;
    const pivot = load<f32>(keys + usize(from + i32((u64(draw) * u64(to - from)) >> 32)) * 4);
    const below = partition(order, keys, from, to, pivot, false);
    if (rank < below) to = below;
    else if (below > from) from = below;
    else from = partition(order, keys, from, to, pivot, true);
    if (rank < from) return;
  }
}

/** Cuts near the mean, which tends to fall between clusters, but at a whole leaf and never far off the middle. */
function split(tree: Tree, x: usize, keys: usize, index: i32): void {
  const node = tree.node(index);
  chooseColumn(tree, x, node);
  for (let position = node.from; position < node.to; position++) {
    store<f32>(keys + usize(position) * 4, valueAt(tree, x, position, node.column));
  }
  const below = partition(tree.order, keys, node.from, node.to, node.threshold, false);
  const leaves = (node.to - node.from + LEAF_ROWS - 1) / LEAF_ROWS;
  const fewest = max(1, leaves / 8);
  const leftLeaves = min(max((below - node.from + LEAF_ROWS / 2) / LEAF_ROWS, fewest), leaves - fewest);
  const middle = node.from + leftLeaves * LEAF_ROWS;
  selectRank(tree.order, keys, middle < below ? node.from : below, middle < below ? below : node.to, middle);
  node.threshold = load<f32>(keys + usize(middle) * 4);
  node.right = index + 2 * leftLeaves;
  begin(tree.node(index + 1), node.from, middle, node.level + 1);
  begin(tree.node(node.right), middle, node.to, node.level + 1);
}

function begin(node: Node, from: i32, to: i32, level: i32): void {
  node.from = from;
  node.to = to;
  node.level = level;
}

function widen(tree: Tree, box: usize, low: usize, high: usize): void {
  for (let at: usize = 0; at < tree.rowBytes; at += 16) {
    v128.store(box + at, f32x4.pmin(v128.load(box + at), v128.load(low + at)));
    v128.store(box + tree.rowBytes + at, f32x4.pmax(v128.load(box + tree.rowBytes + at), v128.load(high + at)));
  }
}

function fillLeaf(tree: Tree, x: usize, index: i32): void {
  const node = tree.node(index);
  const bytes = usize(tree.cols) * 4;
  for (let position = node.from; position < node.to; position++) {
    const point = tree.point(position);
    v128.store(point + tree.rowBytes - 16, f32x4.splat(0));
    memory.copy(point, x + usize(tree.rowAt(position)) * bytes, bytes);
    placeOnGrid(tree, point, tree.panel(position) + usize(position % PANEL_ROWS) * 4, PANEL_LINE);
  }
  const box = tree.box(index);
  memory.copy(box, tree.point(node.from), tree.rowBytes);
  memory.copy(box + tree.rowBytes, box, tree.rowBytes);
  for (let position = node.from + 1; position < node.to; position++) {
    widen(tree, box, tree.point(position), tree.point(position));
  }
}

/** Splits or fills the nodes of one level, and sets `deepest` if that makes another. */
export function growLevel(
  from: i32,
  to: i32,
  thread: i32,
  address: usize,
  x: usize,
  keys: usize,
  level: i32,
  deepest: usize,
): void {
  const tree = changetype<Tree>(address);
  for (let index = from; index < to; index++) {
    const node = tree.node(index);
    if (index === 0 && level === 1) begin(node, 0, tree.rows, 1);
    if (node.level !== level) continue;
    if (node.to - node.from <= LEAF_ROWS) fillLeaf(tree, x, index);
    else {
      split(tree, x, keys, index);
      store<i32>(deepest, level + 1);
    }
  }
}

export function joinBoxes(address: usize, nodes: i32): void {
  const tree = changetype<Tree>(address);
  for (let index = nodes - 1; index >= 0; index--) {
    const right = tree.node(index).right;
    if (right === 0) continue;
    memory.copy(tree.box(index), tree.box(index + 1), 2 * tree.rowBytes);
    widen(tree, tree.box(index), tree.box(right), tree.box(right) + tree.rowBytes);
  }
}
