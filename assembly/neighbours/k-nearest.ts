import { firstSlots, Query, Search, startSearch, visit } from './search';

/** A heap's entries are a float64 measure and a position, counted from 1, farthest first. Spare ones measure -1. */
const ENTRY: usize = 16;

/** Always takes as many steps as the heap is deep, since a branch on the measures could not be predicted. */
function replaceFarthest(heap: usize, k: i32, measure: f64, position: i32): void {
  // The bits of these measures sort as they do, and integers compare sooner.
  const bits = reinterpret<i64>(measure);
  let hole = ENTRY;
  for (let below = k >> 1; below; below >>= 1) {
    const left = load<i64>(heap + 2 * hole);
    const right = load<i64>(heap + 2 * hole, ENTRY);
    const child = 2 * hole + usize(right > left) * ENTRY;
    v128.store(heap + hole, v128.load(heap + child));
    hole = select<usize>(child, hole, max(left, right) > bits);
  }
  store<f64>(heap + hole, measure);
  store<i32>(heap + hole, position, 8);
}

@unmanaged
class KNearest extends Search {
  k: i32;

  @inline skips(query: Query, node: i32): bool {
    return false;
  }

  meet(query: Query, first: i32, hits: u64): void {
    const heap = query.heap;
    for (let rest = hits; rest; rest &= rest - 1) {
      const position = first + i32(ctz(rest));
      const measure = this.measure(query, position);
      if (measure < load<f64>(heap, ENTRY) && position !== query.position) {
        replaceFarthest(heap, this.k, measure, position);
      }
    }
    const farthest = load<f64>(heap, ENTRY);
    if (farthest === 0) query.finish();
    else this.setReach(query, farthest);
  }

  @inline leave(node: i32): void {}
}

/**
 * The `k` nearest other rows of every `stride`-th position. Writes the farthest `kept` of them for each, nearest first,
 * in the order of the positions.
 */
export function findKNearest(
  from: i32,
  to: i32,
  thread: i32,
  address: usize,
  stride: i32,
  k: i32,
  heaps: usize,
  kept: i32,
  neighbours: usize,
  distances: usize,
): void {
  const job = startSearch<KNearest>(address, thread);
  const tree = job.tree;
  job.k = k;
  for (let slot = 0; slot < to - from; slot++) {
    const query = job.askOwn(slot, (from + slot) * stride, Infinity);
    query.heap = heaps + usize(thread * 64 + slot) * 2 * k * ENTRY;
    for (let entry = 1; entry < 2 * k; entry++) {
      store<f64>(query.heap + usize(entry) * ENTRY, entry > k ? -1 : Infinity);
    }
  }
  visit<KNearest>(job, 0, firstSlots(to - from));
  for (let slot = 0; slot < to - from; slot++) {
    const heap = job.query(slot).heap;
    for (let taken = 0; taken < kept; taken++) {
      const at = usize(from + slot + 1) * kept - taken - 1;
      store<f64>(distances + at * 8, tree.distance(load<f64>(heap, ENTRY)));
      store<i32>(neighbours + at * 4, tree.rowAt(load<i32>(heap, ENTRY + 8)));
      replaceFarthest(heap, k, -1, 0);
    }
  }
}
