import { firstSlots, Query, Search, startSearch, visit } from '../neighbours/search';

export { findRoots, linkCores } from './linking';

@unmanaged
class Counting extends Search {
  wanted: i32;

  @inline skips(query: Query, node: i32): bool {
    return query.reach < 0;
  }

  meet(query: Query, first: i32, hits: u64): void {
    for (let rest = hits; rest && query.tally < this.wanted; rest &= rest - 1) {
      query.tally += i32(this.measure(query, first + i32(ctz(rest))) <= query.reach);
    }
    if (query.tally === this.wanted) query.finish();
  }

  @inline leave(node: i32): void {}
}

/** Marks the rows with `minSamples` rows in reach. Counting stops there, so a row of a dense region costs little. */
export function markCores(
  from: i32,
  to: i32,
  thread: i32,
  tree: usize,
  reach: f64,
  minSamples: i32,
  core: usize,
): void {
  const job = startSearch<Counting>(tree, thread);
  job.wanted = minSamples;
  for (let slot = 0; slot < to - from; slot++) job.askOwn(slot, from + slot, reach);
  visit<Counting>(job, 0, firstSlots(to - from));
  for (let slot = 0; slot < to - from; slot++) {
    store<u8>(core + job.tree.rowAt(from + slot), u8(job.query(slot).tally === minSamples));
  }
}
