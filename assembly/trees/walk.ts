import { addTo, holds, NODE_BYTES, Node, rootOf } from './nodes';

/** Walks under way at once. Each has a node and a place in the list of unfinished ones, 4 bytes apiece. */
const WALKS: usize = 512;

/**
 * Adds trees of any size to the scores of up to 256 rows. A walk is a chain of loads that wait for one another, so
 * hundreds advance together, a level at a time, and those that reach a leaf drop out with no branch.
 */
export function walkTrees(
  roots: usize,
  trees: i32,
  bins: usize,
  stride: usize,
  rows: i32,
  scratch: usize,
  scores: usize,
): void {
  const rowBits = usize(32 - clz(rows - 1));
  const together = i32(WALKS >> rowBits);
  const unfinished = scratch + WALKS * 4;
  for (let first = 0; first < trees; first += together) {
    const count = usize(min(together, trees - first));
    let end = unfinished;
    for (let tree: usize = 0; tree < count; tree++) {
      for (let walk = tree << rowBits, last = walk + usize(rows); walk < last; walk++, end += 4) {
        store<u32>(scratch + (walk << 2), rootOf(roots, first + i32(tree)));
        store<u32>(end, walk);
      }
    }
    while (end > unfinished) end = advance(unfinished, end, scratch, bins, stride, (1 << rowBits) - 1);
    for (let tree: usize = 0; tree < count; tree++) {
      for (let row: usize = 0; row < usize(rows); row++) {
        addTo(scores + (row << 3), load<Node>(scratch + (((tree << rowBits) + row) << 2)).value);
      }
    }
  }
}

function advance(start: usize, end: usize, nodes: usize, bins: usize, stride: usize, rowMask: usize): usize {
  let kept = start;
  for (let at = start; at < end; at += 4) {
    const walk = usize(load<u32>(at));
    const node = load<Node>(nodes + (walk << 2));
    const bin = load<u8>(bins + usize(node.column) * stride + (walk & rowMask));
    store<u32>(nodes + (walk << 2), node.left + holds(node.test, bin) * NODE_BYTES);
    store<u32>(kept, walk);
    kept += usize(node.left !== changetype<usize>(node)) << 2;
  }
  return kept;
}
