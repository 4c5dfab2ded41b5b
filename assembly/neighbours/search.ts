// Up to 64 nearby queries walk the tree together, as the bits of one word, so that a leaf is fetched once for all.
// What they look for is up to a job: a subclass of Search with these methods.
//   skips(query, node): whether the query has no use for the node, however near it is.
//   meet(query, first, hits): takes the rows that may be in reach, as bits counted from the position `first`.
//   leave(node): called when the queries are done with a node.
import { boxMeasure, Euclidean, exactMeasure, Manhattan, screenPanel } from './measures';
import { LEAF_ROWS, PANEL_LINE, PANEL_ROWS, placeOnGrid, Tree } from './tree';

const HEADER_BYTES: usize = 64;

/** Its padded row follows it in memory, and then its words on the grid. */
@unmanaged
export class Query {
  /** Rows at a greater measure are of no use. Negative once the query has its answer. */
  reach: f64;
  boxReach: f32;
  closenessFloor: i32;
  /** Where the tree holds this row, or -1. */
  position: i32;
  /** These three are the job's own. */
  found: i32;
  tally: i32;
  heap: usize;

  @inline get point(): usize {
    return changetype<usize>(this) + HEADER_BYTES;
  }

  @inline finish(): void {
    this.reach = -1;
    this.boxReach = -1;
  }
}

/** It lives at the start of a thread's scratch space, before its queries. */
@unmanaged
export class Search {
  tree: Tree;
  queryBytes: usize;

  @inline query(slot: i32): Query {
    return changetype<Query>(changetype<usize>(this) + HEADER_BYTES + usize(slot) * this.queryBytes);
  }

  ask(slot: i32, row: usize, reach: f64): Query {
    const tree = this.tree;
    const query = this.query(slot);
    v128.store(query.point + tree.rowBytes - 16, f32x4.splat(0));
    memory.copy(query.point, row, usize(tree.cols) * 4);
    placeOnGrid(tree, query.point, query.point + tree.rowBytes, 4);
    query.position = -1;
    query.tally = 0;
    this.setReach(query, reach);
    return query;
  }

  askOwn(slot: i32, position: i32, reach: f64): Query {
    const query = this.ask(slot, this.tree.point(position), reach);
    query.position = position;
    return query;
  }

  /** Widens the reach for the two rough measures by more than their rounding can add. */
  setReach(query: Query, reach: f64): void {
    const tree = this.tree;
    const cols = f64(tree.cols);
    query.reach = reach;
    query.boxReach = f32(reach * (1 + (cols + 8) * f32.EPSILON)) + f32.MIN_NORMAL_VALUE;
    const cells = tree.distance(reach) * load<f64>(tree.grid) + tree.distance(cols) * 1.001;
    const floor = tree.manhattan ? -cells : -(cells * cells) / 2;
    query.closenessFloor = floor > -2.1e9 ? i32(floor) - 2 : i32.MIN_VALUE;
  }

  @inline measure(query: Query, position: i32): f64 {
    const own = query.point;
    const other = this.tree.point(position);
    const rowBytes = this.tree.rowBytes;
    if (this.tree.manhattan) return inline.always(exactMeasure<Manhattan>(own, other, rowBytes));
    return inline.always(exactMeasure<Euclidean>(own, other, rowBytes));
  }
}

export function startSearch<Job extends Search>(address: usize, thread: i32): Job {
  const tree = changetype<Tree>(address);
  const job = changetype<Job>(tree.scratch + usize(thread) * tree.scratchBytes);
  job.tree = tree;
  job.queryBytes = 2 * (HEADER_BYTES + tree.rowBytes);
  return job;
}

export function firstSlots(count: i32): u64 {
  return u64.MAX_VALUE >> (64 - count);
}

// The arguments of inline.always are locals throughout, since the compiler cannot inline the read of a field.
function withinBox<Job extends Search>(job: Job, index: i32, slots: u64): u64 {
  const box = job.tree.box(index);
  const rowBytes = job.tree.rowBytes;
  const manhattan = job.tree.manhattan;
  let within: u64 = 0;
  for (let rest = slots; rest; rest &= rest - 1) {
    const query = job.query(i32(ctz(rest)));
    if (job.skips(query, index)) continue;
    const point = query.point;
    const measure = manhattan
      ? inline.always(boxMeasure<Manhattan>(point, box, rowBytes))
      : inline.always(boxMeasure<Euclidean>(point, box, rowBytes));
    within |= u64(measure <= query.boxReach) << ctz(rest);
  }
  return within;
}

function screenLeaf<Metric, Job extends Search>(job: Job, index: i32, slots: u64): void {
  const tree = job.tree;
  const leaf = tree.node(index);
  const words = tree.words;
  const leading = tree.leadingWords;
  const filled = firstSlots(leaf.to - leaf.from);
  for (let rest = slots; rest; rest &= rest - 1) {
    const one = job.query(i32(ctz(rest)));
    rest &= rest - 1;
    const other = rest ? job.query(i32(ctz(rest))) : one;
    const cells = one.point + tree.rowBytes;
    const otherCells = other.point + tree.rowBytes;
    const floor = one.closenessFloor;
    const otherFloor = other.closenessFloor;
    let hits: u64 = 0;
    let otherHits: u64 = 0;
    let panel = tree.panel(leaf.from);
    for (let shift = 0; shift < LEAF_ROWS; shift += PANEL_ROWS) {
      const both = inline.always(screenPanel<Metric>(panel, leading, words, cells, floor, otherCells, otherFloor));
      hits |= u64(both & 0xffff) << shift;
      otherHits |= u64(both >> 16) << shift;
      panel += words * PANEL_LINE;
    }
    if (hits & filled) job.meet(one, leaf.from, hits & filled);
    if (rest && otherHits & filled) job.meet(other, leaf.from, otherHits & filled);
  }
}

export function scanLeaf<Job extends Search>(job: Job, index: i32, slots: u64): void {
  if (job.tree.manhattan) screenLeaf<Manhattan, Job>(job, index, slots);
  else screenLeaf<Euclidean, Job>(job, index, slots);
}

export function goesLeft(tree: Tree, index: i32, point: usize): bool {
  const node = tree.node(index);
  return load<f32>(point + usize(node.column) * 4) < node.threshold;
}

export function visit<Job extends Search>(job: Job, index: i32, slots: u64): void {
  const right = job.tree.node(index).right;
  // An inner box seldom rules out much that its parent's let in, so most are not worth their test.
  const within = right === 0 || job.tree.node(index).level % 3 === 1 ? withinBox<Job>(job, index, slots) : slots;
  if (!within) return;
  if (right === 0) scanLeaf<Job>(job, index, within);
  else {
    const leader = job.query(i32(ctz(within)));
    const node = job.tree.node(index);
    // Equal values lie on both sides of a threshold, so only its position says where a row of the tree is at home.
    const isInside = leader.position >= node.from && leader.position < node.to;
    const leftFirst = isInside ? leader.position < job.tree.node(right).from : goesLeft(job.tree, index, leader.point);
    visit<Job>(job, leftFirst ? index + 1 : right, within);
    visit<Job>(job, leftFirst ? right : index + 1, within);
  }
  job.leave(index);
}
