import { firstSlots, Query, Search, startSearch, visit } from './search';

/** A heap's entries are a float64 measure and a position, counted from 1, with the farthest first. */
const ENTRY: usize = 16;

function replaceFarthest(heap: usize, size: i32, measure: f64, position: i32): void {
  const last = usize(size) * ENTRY;
  // Measures are never negative, so their bits sort as they do, and integers compare sooner.
  const bits = reinterpret<i64>(measure);
  let hole = ENTRY;
  for (let child: usize = 2 * ENTRY; child <= last; child = 2 * hole) {
    child += usize(i32(child < last) & i32(load<i64>(heap + child, ENTRY) > load<i64>(heap + child))) * ENTRY;
    if (load<i64>(heap + child) <= bits) break;
    v128.store(heap + hole, v128.load(heap + child));
    hole = child;
  }
  v128.store(heap + hole, i32x4.replace_lane(f64x2.splat(measure), 2, position));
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
    const query = job.ask(slot, tree.point((from + slot) * stride), Infinity);
    query.position = (from + slot) * stride;
    query.heap = heaps + usize(thread * 64 + slot) * (k + 1) * ENTRY;
    for (let entry = 1; entry <= k; entry++) store<f64>(query.heap + usize(entry) * ENTRY, Infinity);
  }
  visit<KNearest>(job, 0, firstSlots(to - from));
  for (let slot = 0; slot < to - from; slot++) {
    const heap = job.query(slot).heap;
    for (let taken = 0; taken < kept; taken++) {
      const at = usize(from + slot + 1) * kept - taken - 1;
      store<f64>(distances + at * 8, tree.distance(load<f64>(heap, ENTRY)));
      store<i32>(neighbours + at * 4, tree.rowAt(load<i32>(heap, ENTRY + 8)));
      const last = heap + usize(k - taken) * ENTRY;
      replaceFarthest(heap, k - taken - 1, load<f64>(last), load<i32>(last, 8));
    }
  }
}
