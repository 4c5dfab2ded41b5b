import { cursorAt } from './cursors';
import { cursorsOf, fileLabel, scratchBytes, visit } from './filing';
import { entryAt, FRAUD, isSmall, KNOWN, Layout, Log, outAt, rowAt, storedCursors } from './layout';
import { makeRoom } from './logs';

export { scratchBytes } from './filing';
export {
  capacityOf,
  completeFrom,
  expire,
  logBytes,
  makeRoom,
  moveLog,
  openLog,
  sequenceOf,
  setSequence,
} from './logs';
export { packValues, unpackPages } from './packing';
export * from './paging';
export { bringBack, mergeLabels, setLaterAside, stageLabel } from './replaying';

const FETCHED_TOGETHER = 16;

/** One entity's share of a batch. */
@unmanaged
class Group {
  log!: Log;
  /** Where its visits are in the batch's list. With a mirror, row r makes visit 2r for it and 2r + 1 for itself. */
  from!: i32;
  to!: i32;
  /** How many entries they make; afterwards 0, or the size of block that they are waiting for. */
  entries!: i32;
}

/** Writes the features that the payment of row 0 would get, and files nothing. */
export function measurePayment(layoutAt: usize, logAt: usize, scratch: usize): void {
  const layout = changetype<Layout>(layoutAt);
  const log = changetype<Log>(logAt);
  visit(layout, log, cursorsOf(layout, log, scratch), scratch, 0, true, false);
}

/** Files the payment of row 0, or else its label alone. */
export function addEvent(layoutAt: usize, logAt: usize, scratch: usize, isLabel: bool): void {
  const layout = changetype<Layout>(layoutAt);
  const log = changetype<Log>(logAt);
  const cursors = cursorsOf(layout, log, scratch);
  if (isLabel) fileLabel(layout, log, cursors, rowAt(layout, 0));
  else visit(layout, log, cursors, scratch, 0, false, true);
}

/**
 * Stops a row of the batch just filed from counting as genuine. No label cursor may have reached it. A batch files its
 * entries in order of time and then of ref.
 */
export function withholdLabel(layoutAt: usize, logAt: usize, place: i32): void {
  const layout = changetype<Layout>(layoutAt);
  const log = changetype<Log>(logAt);
  const row = rowAt(layout, place);
  let low = 0;
  let high = log.count - 1;
  while (low < high) {
    const middle = (low + high) >>> 1;
    const entry = entryAt(layout, log, middle);
    if (entry.time < row.time || (entry.time === row.time && entry.ref < row.ref)) low = middle + 1;
    else high = middle;
  }
  const payment = entryAt(layout, log, low);
  if (!(payment.flags & FRAUD)) payment.flags &= ~KNOWN;
}

function groupAt(groups: usize, index: i32): Group {
  return changetype<Group>(groups + index * offsetof<Group>());
}

/**
 * Reads a word of each cache line that some groups are about to need. WebAssembly has no prefetch, but loads that do
 * not wait for each other overlap, where filing would take the same misses one by one.
 */
function fetchAhead(layout: Layout, groups: usize, from: i32, to: i32, visits: usize, wanted: usize): i32 {
  let seen = 0;
  for (let index = from; index < to; index++) seen += groupAt(groups, index).log.count;
  for (let index = from; index < to; index++) {
    const group = groupAt(groups, index);
    const log = group.log;
    seen += entryAt(layout, log, log.head).ref;
    for (let place = 0; !isSmall(log.capacity) && place < layout.amountCursors + layout.labelCursors; place++) {
      seen += entryAt(layout, log, load<i32>(cursorAt(layout, storedCursors(layout, log), place))).ref;
    }
    for (let at = group.from; at < min(group.to, group.from + 256); at++) {
      const place = load<i32>(visits + at * 4) >> i32(layout.mirror !== 0);
      const row = changetype<usize>(rowAt(layout, place));
      seen += load<i32>(row) + load<i32>(row + layout.rowBytes - 4);
      if (load<bool>(wanted + place)) seen += load<i32>(outAt(layout, place, layout.firstColumn));
    }
  }
  return seen;
}

/**
 * Files a batch entity by entity, apart from those whose logs must grow first. What is dated up to `past` may go.
 * `wanted` has a byte for each row, which says whether to write its features.
 */
export function addGroups(
  from: i32,
  to: i32,
  thread: i32,
  layoutAt: usize,
  groups: usize,
  visits: usize,
  past: f64,
  wanted: usize,
  scratches: usize,
): void {
  const layout = changetype<Layout>(layoutAt);
  const scratch = scratches + thread * scratchBytes(layoutAt);
  for (let index = from; index < to; index++) {
    if ((index - from) % FETCHED_TOGETHER === 0) {
      // Storing what was read keeps the optimiser from removing the reads.
      store<i32>(scratch, fetchAhead(layout, groups, index, min(to, index + FETCHED_TOGETHER), visits, wanted));
    }
    const group = groupAt(groups, index);
    const log = group.log;
    log.from = max(log.from, past);
    group.entries = makeRoom(layoutAt, changetype<usize>(log), group.entries);
    if (group.entries > 0) continue;
    const cursors = cursorsOf(layout, log, scratch);
    for (let at = group.from; at < group.to; at++) {
      const place = load<i32>(visits + at * 4);
      const isMeasured = load<bool>(wanted + (place >> i32(layout.mirror !== 0)));
      if (layout.mirror === 0) inline.always(visit(layout, log, cursors, scratch, place, isMeasured, true));
      else if (place & 1) visit(layout, log, cursors, scratch, place >> 1, isMeasured, true);
      else if (isMeasured) visit(changetype<Layout>(layout.mirror), log, cursors, scratch, place >> 1, true, false);
    }
  }
}
