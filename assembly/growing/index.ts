// One leaf-wise tree builder, driven in two ways. Threads share the columns of a single tree, whose nodes keep their
// histograms so that the larger child's come by subtraction. Or each thread grows whole trees of a forest, where every
// node draws its own columns and so has nothing to inherit.
import { randomBits } from './chance';
import { bootstrapEntries, thinEntries } from './entries';
import { Bud, budAt, candidateAt, ENTRY_BYTES, Grower } from './grower';
import { fillHistograms, subtractHistograms } from './histograms';
import { mayDivide, searchColumn } from './search';
import {
  divideBest,
  drawColumns,
  finish,
  handDownHistograms,
  isFull,
  offer,
  plant,
  siblingOf,
  smallerChild,
} from './tree';

export { gatherColumns, labelEntries, lossEntries, measureErrors, pickByError, sumLosses } from './entries';

const SEARCH_BYTES: usize = 8192;

function aim(grower: Grower, bins: usize, stride: usize, seed: u32, out: usize): void {
  grower.bins = bins;
  grower.stride = stride;
  grower.seed = seed;
  grower.out = out;
}

/** Starts a tree on a random `share` of the grower's first `count` entries. `searchChildren` comes next. */
export function startTree(
  state: usize,
  bins: usize,
  stride: usize,
  count: u32,
  share: f64,
  seed: u32,
  out: usize,
): void {
  const grower = changetype<Grower>(state);
  aim(grower, bins, stride, seed, out);
  plant(grower, share < 1 ? thinEntries(grower.entries, count, share, seed) : grower.entries + count * ENTRY_BYTES);
  if (grower.searched < grower.cols) drawColumns(grower, 0, grower.searched, 0);
}

function searchOrSkip(grower: Grower, bud: Bud, side: u32, from: u32, to: u32, scratch: usize): void {
  for (let place = from; place < to; place++) {
    const split = candidateAt(grower, place, side);
    if (mayDivide(grower, bud)) searchColumn(grower, bud, place, scratch, split);
    else split.gain = 0;
  }
}

/** Searches some columns of the two newest nodes, or of the root. */
export function searchChildren(from: i32, to: i32, thread: i32, state: usize, scratch: usize): void {
  const grower = changetype<Grower>(state);
  const node = smallerChild(grower);
  const smaller = budAt(grower, node);
  fillHistograms(grower, smaller, from, to);
  searchOrSkip(grower, smaller, 0, from, to, scratch + thread * SEARCH_BYTES);
  if (node === 0) return;
  const larger = budAt(grower, siblingOf(node));
  subtractHistograms(larger, smaller, from, to);
  searchOrSkip(grower, larger, 1, from, to, scratch + thread * SEARCH_BYTES);
}

/** Makes splits until there are new nodes to search, and returns the entries that will take: -1 if the tree is done. */
export function extendTree(state: usize): i32 {
  const grower = changetype<Grower>(state);
  const node = smallerChild(grower);
  offer(grower, node, 0, 0, grower.searched);
  if (node > 0) offer(grower, siblingOf(node), 1, 0, grower.searched);
  while (grower.openCount > 0 && !isFull(grower)) {
    handDownHistograms(grower, divideBest(grower));
    const canGrow =
      mayDivide(grower, budAt(grower, grower.nodes - 2)) || mayDivide(grower, budAt(grower, grower.nodes - 1));
    const smaller = budAt(grower, smallerChild(grower));
    if (canGrow && !isFull(grower)) return i32((smaller.end - smaller.start) / ENTRY_BYTES);
  }
  finish(grower);
  return -1;
}

/** Draws columns for a node of a forest until one of them can divide it. */
function searchAfresh(grower: Grower, node: u32, scratch: usize): void {
  const bud = budAt(grower, node);
  const isPure = -bud.gradient < 1e-9 * bud.hessian || -bud.gradient > (1 - 1e-9) * bud.hessian;
  if (isPure || !mayDivide(grower, bud)) return;
  for (let from: u32 = 0; from < grower.cols; from += grower.searched) {
    const to = min(grower.cols, from + grower.searched);
    drawColumns(grower, from, to, node);
    fillHistograms(grower, bud, from, to);
    searchOrSkip(grower, bud, 0, from, to, scratch);
    if (offer(grower, node, 0, from, to)) return;
  }
}

/** `byClass` lists the genuine rows and then the frauds. `growers` holds the address of each thread's grower. */
export function growForest(
  from: i32,
  to: i32,
  thread: i32,
  growers: usize,
  bins: usize,
  stride: usize,
  weights: usize,
  byClass: usize,
  genuine: u32,
  genuineDraws: u32,
  frauds: u32,
  fraudDraws: u32,
  seed: u32,
  firstTree: u32,
  tallies: usize,
  scratch: usize,
  out: usize,
  outBytes: usize,
): void {
  const grower = load<Grower>(growers + (thread << 2));
  const tally = tallies + thread * stride;
  const own = scratch + thread * SEARCH_BYTES;
  for (let tree = from; tree < to; tree++) {
    const drawn = randomBits(seed, firstTree + tree);
    aim(grower, bins, stride, drawn, out + tree * outBytes);
    const middle = bootstrapEntries(byClass, genuine, genuineDraws, 0, weights, drawn + 1, tally, grower.entries);
    plant(grower, bootstrapEntries(byClass + (genuine << 2), frauds, fraudDraws, 1, weights, drawn + 2, tally, middle));
    searchAfresh(grower, 0, own);
    while (grower.openCount > 0 && !isFull(grower)) {
      divideBest(grower);
      searchAfresh(grower, grower.nodes - 2, own);
      searchAfresh(grower, grower.nodes - 1, own);
    }
    finish(grower);
  }
}
