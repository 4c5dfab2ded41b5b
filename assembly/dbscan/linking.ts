// Joins core rows into clusters in one union-find that all threads share. A parent is always an earlier position, so
// the root of a finished cluster is its first position, whichever thread came first.
import { firstSlots, Query, Search, startSearch, visit } from '../neighbours/search';

function rootOf(parents: usize, position: i32): i32 {
  let at = position;
  let parent = atomic.load<i32>(parents + usize(at) * 4);
  while (parent !== at) {
    const grandparent = atomic.load<i32>(parents + usize(parent) * 4);
    if (grandparent === parent) return parent;
    // Any ancestor will do as a parent, so it does not matter which thread's shortcut lasts.
    store<i32>(parents + usize(at) * 4, grandparent);
    at = parent;
    parent = grandparent;
  }
  return at;
}

function join(parents: usize, one: i32, other: i32): i32 {
  while (true) {
    const a = rootOf(parents, one);
    const b = rootOf(parents, other);
    const later = max(a, b);
    if (a === b || atomic.cmpxchg<i32>(parents + usize(later) * 4, later, min(a, b)) === later) return min(a, b);
  }
}

@unmanaged
class Linking extends Search {
  parents: usize;
  /** A byte a node, set once all its rows are known to share a cluster. */
  united: usize;
  anchor: i32;

  @inline together(one: i32, other: i32): bool {
    return rootOf(this.parents, one) === rootOf(this.parents, other);
  }

  @inline isUnited(node: i32): bool {
    return atomic.load<u8>(this.united + node) !== 0;
  }

  @inline skips(query: Query, node: i32): bool {
    return query.reach < 0 || (this.isUnited(node) && this.together(query.position, this.tree.node(node).from));
  }

  /** A link between the anchor's cluster and a row outside it is found from that row, so those inside need not look. */
  @inline finishIfAnchored(query: Query): void {
    if (this.anchor >= 0 && this.together(query.position, this.anchor)) query.finish();
  }

  meet(query: Query, first: i32, hits: u64): void {
    let root = rootOf(this.parents, query.position);
    for (let rest = hits; rest; rest &= rest - 1) {
      const position = first + i32(ctz(rest));
      if (rootOf(this.parents, position) !== root && this.measure(query, position) <= query.reach) {
        root = join(this.parents, root, position);
      }
    }
    this.finishIfAnchored(query);
  }

  leave(index: i32): void {
    if (this.isUnited(index)) return;
    const node = this.tree.node(index);
    if (node.right === 0) {
      for (let position = node.from + 1; position < node.to; position++) {
        if (!this.together(node.from, position)) return;
      }
    } else if (!(this.isUnited(index + 1) && this.isUnited(node.right) && this.together(node.from, node.to - 1))) {
      return;
    }
    atomic.store<u8>(this.united + index, 1);
  }
}

/** Joins every `stride`-th row of a tree of core rows to the rows in its reach. `anchor` is a position, or -1. */
export function linkCores(
  from: i32,
  to: i32,
  thread: i32,
  tree: usize,
  stride: i32,
  reach: f64,
  anchor: i32,
  parents: usize,
  united: usize,
): void {
  const job = startSearch<Linking>(tree, thread);
  job.parents = parents;
  job.united = united;
  job.anchor = anchor;
  for (let slot = 0; slot < to - from; slot++) {
    const query = job.query(slot);
    query.position = (from + slot) * stride;
    query.reach = reach;
    job.finishIfAnchored(query);
    if (query.reach >= 0) job.askOwn(slot, query.position, reach);
  }
  visit<Linking>(job, 0, firstSlots(to - from));
}

export function findRoots(from: i32, to: i32, thread: i32, parents: usize, roots: usize): void {
  for (let position = from; position < to; position++) {
    store<i32>(roots + usize(position) * 4, rootOf(parents, position));
  }
}
