import { holds, NODE_BYTES, Node, rootOf } from './nodes';

/** Walks under way at once. Each takes 12 bytes of scratch space. */
const WALKS = 320;

/**
 * Adds every tree's leaf for one row, whose bins lie side by side, to `score`. A walk is a chain of loads that wait for
 * one another, so hundreds advance together, a level at a time, and those that have arrived drop out with no branch.
 */
export function walkTrees(roots: usize, trees: i32, bins: usize, scratch: usize, score: f64): f64 {
  const unfinished = scratch + WALKS * 4;
  let total = score;
  for (let first = 0; first < trees; first += WALKS) {
    const count = min(WALKS, trees - first);
    let end = unfinished;
    for (let tree = 0; tree < count; tree++, end += 8) {
      store<u32>(end, rootOf(roots, first + tree));
      store<u32>(end, scratch + (tree << 2), 4);
    }
    while (end > unfinished) end = advance(unfinished, end, bins);
    for (let tree = 0; tree < count; tree++) total += load<Node>(scratch + (tree << 2)).value;
  }
  return total;
}

function below(node: Node, bins: usize): Node {
  return changetype<Node>(node.left + holds(node.test, load<u8>(bins + node.column)) * NODE_BYTES);
}

function advance(start: usize, end: usize, bins: usize): usize {
  let kept = start;
  for (let at = start; at < end; at += 8) {
    const node = inline.always(below(load<Node>(at), bins));
    const next = inline.always(below(node, bins));
    const result = load<u32>(at, 4);
    store<Node>(result, next);
    store<Node>(kept, next);
    store<u32>(kept, result, 4);
    kept += usize(next !== node) << 3;
  }
  return kept;
}
