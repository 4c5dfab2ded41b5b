import { firstSlots, goesLeft, Query, Search, scanLeaf, startSearch, visit } from './search';
import { Tree } from './tree';

@unmanaged
class Nearest extends Search {
  @inline skips(query: Query, node: i32): bool {
    return false;
  }

  /** A tie goes to the earlier row, so that the answer does not depend on the other queries of the group. */
  meet(query: Query, first: i32, hits: u64): void {
    for (let rest = hits; rest; rest &= rest - 1) {
      const position = first + i32(ctz(rest));
      const measure = this.measure(query, position);
      if (measure > query.reach) continue;
      if (measure === query.reach && query.found >= 0 && this.tree.rowAt(position) > this.tree.rowAt(query.found)) {
        continue;
      }
      query.found = position;
      this.setReach(query, measure);
    }
    if (query.reach === 0) query.boxReach = -1;
  }

  @inline leave(node: i32): void {}
}

function homeLeaf(tree: Tree, point: usize): i32 {
  let index = 0;
  while (tree.node(index).right) index = goesLeft(tree, index, point) ? index + 1 : tree.node(index).right;
  return index;
}

/** Keys that sort the rows of `x` by the leaf that they fall in. The low word of each is its row. */
export function keyByLeaf(from: i32, to: i32, thread: i32, address: usize, x: usize, keys: usize): void {
  const tree = changetype<Tree>(address);
  for (let row = from; row < to; row++) {
    store<i32>(keys + usize(row) * 8, row);
    store<i32>(keys + usize(row) * 8, homeLeaf(tree, x + usize(row) * tree.cols * 4), 4);
  }
}

/** For each row of `x`, the nearest row of the tree within `reach` and its distance, or -1. */
export function findNearest(
  from: i32,
  to: i32,
  thread: i32,
  address: usize,
  x: usize,
  keys: usize,
  reach: f64,
  nearest: usize,
  distances: usize,
): void {
  const job = startSearch<Nearest>(address, thread);
  const tree = job.tree;
  for (let slot = 0; slot < to - from; slot++) {
    const key = keys + usize(from + slot) * 8;
    job.ask(slot, x + load<usize>(key) * tree.cols * 4, reach).found = -1;
    scanLeaf<Nearest>(job, load<i32>(key, 4), u64(1) << slot);
  }
  visit<Nearest>(job, 0, firstSlots(to - from));
  for (let slot = 0; slot < to - from; slot++) {
    const query = job.query(slot);
    const row = load<usize>(keys + usize(from + slot) * 8);
    store<i32>(nearest + row * 4, query.found < 0 ? -1 : tree.rowAt(query.found));
    store<f64>(distances + row * 8, tree.distance(query.reach));
  }
}
