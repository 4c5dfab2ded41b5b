import { copyAmountCursor, cursorAt, passAmount, resetCursors, seekAll } from './cursors';
import {
  AMOUNT_CURSOR_BYTES,
  cursorsBytes,
  ENTRY,
  Entry,
  entryAt,
  entryBytes,
  Feature,
  FIRST_USE,
  FRAUD,
  HAS_AMOUNT,
  HELD_SHIFT,
  indexAfter,
  isSmall,
  KNOWN,
  keyAt,
  Layout,
  Log,
  PAYMENT,
  Row,
  rowAt,
  storedCursors,
} from './layout';
import { makeRoom } from './logs';
import { MILLIONTHS, writeFeatures } from './measures';
import { followShift, noteUse } from './partners';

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

/** Larger amounts count as this much, which keeps the totals of their squares within 128 bits. */
const LARGEST_AMOUNT: f64 = 1e12;
const FETCHED_TOGETHER = 16;

/** One entity's share of a batch. */
@unmanaged
class Group {
  log!: Log;
  /** Where its rows are in the batch's list. */
  from!: i32;
  to!: i32;
  /** How many entries they make; afterwards 0, or the size of block that they are waiting for. */
  entries!: i32;
}

/** A thread's scratch space holds a copy of the head, and the cursors of a small log. */
export function scratchBytes(layout: usize): usize {
  return (AMOUNT_CURSOR_BYTES + cursorsBytes(changetype<Layout>(layout)) + 127) & ~63;
}

function cursorsOf(layout: Layout, log: Log, scratch: usize): usize {
  if (!isSmall(log.capacity)) return storedCursors(layout, log);
  resetCursors(layout, scratch + AMOUNT_CURSOR_BYTES, log.head);
  return scratch + AMOUNT_CURSOR_BYTES;
}

/** No cursor may stand beyond `index`. */
function insertEntry(layout: Layout, log: Log, index: i32, time: f64, ref: u32): Entry {
  const entry = entryAt(layout, log, index);
  const later = log.count++ - index;
  if (later > 0) {
    memory.copy(changetype<usize>(entry) + entryBytes(layout), changetype<usize>(entry), later * entryBytes(layout));
    if (!isSmall(log.capacity)) followShift(layout, log, index);
  }
  entry.time = time;
  entry.ref = ref;
  return entry;
}

function verdictOf(row: Row): u32 {
  return row.label === 1 ? KNOWN | FRAUD : row.label === 0 ? KNOWN : 0;
}

function fileLabel(layout: Layout, log: Log, cursors: usize, row: Row): void {
  const index = indexAfter(layout, log, row.knownAt);
  if (index < log.head) seekAll(layout, log, cursors, row.knownAt);
  const entry = insertEntry(layout, log, index, row.knownAt, row.ref);
  entry.amount = reinterpret<i64>(row.time);
  entry.flags = ENTRY | (verdictOf(row) << HELD_SHIFT);
}

/** A row with a known-at time is filed as genuine, and its label apart, to take effect at that time. */
function filePayment(layout: Layout, log: Log, cursors: usize, scratch: usize, place: i32, isMeasured: bool): void {
  const row = rowAt(layout, place);
  const time = row.time;
  const ref = row.ref;
  const isLate = !isNaN(row.knownAt);
  const hasAmount = !isNaN(row.amount);
  seekAll(layout, log, cursors, time);
  const index = log.head++;
  const entry = inline.always(insertEntry(layout, log, index, time, ref));
  const capped = abs(row.amount) > LARGEST_AMOUNT ? copysign(LARGEST_AMOUNT, row.amount) : row.amount;
  entry.amount = hasAmount ? i64(nearest(capped * MILLIONTHS)) : 0;
  entry.flags = ENTRY | PAYMENT | (isLate ? KNOWN : verdictOf(row)) | (hasAmount ? HAS_AMOUNT : 0);
  for (let partner = 0; partner < layout.partners; partner++) {
    store<f64>(keyAt(entry, partner), load<f64>(changetype<usize>(row) + load<usize>(layout.keys + partner * 4)));
    if (noteUse(layout, log, index, partner)) entry.flags |= FIRST_USE << partner;
  }
  if (layout.isDetailed) copyAmountCursor(scratch, cursors);
  inline.always(passAmount(layout, cursors, entry, true));
  if (isMeasured) writeFeatures(layout, log, cursors, scratch, entry, layout.out + place * layout.outCols * 4);
  if (isLate) fileLabel(layout, log, cursors, row);
}

/** Files the payment of row 0 and writes its features, or else files its label alone. */
export function addEvent(layoutAt: usize, logAt: usize, scratch: usize, isLabel: bool): void {
  const layout = changetype<Layout>(layoutAt);
  const log = changetype<Log>(logAt);
  const cursors = cursorsOf(layout, log, scratch);
  if (isLabel) fileLabel(layout, log, cursors, rowAt(layout, 0));
  else filePayment(layout, log, cursors, scratch, 0, true);
}

function groupAt(groups: usize, index: i32): Group {
  return changetype<Group>(groups + index * offsetof<Group>());
}

/**
 * Reads a word of each cache line that some groups are about to need. WebAssembly has no prefetch, but loads that do
 * not wait for each other overlap, where filing would take the same misses one by one.
 */
function fetchAhead(layout: Layout, groups: usize, from: i32, to: i32, rows: usize): i32 {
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
      const place = load<i32>(rows + at * 4);
      seen += rowAt(layout, place).ref + load<i32>(layout.out + (place * layout.outCols + firstColumn(layout)) * 4);
    }
  }
  return seen;
}

function firstColumn(layout: Layout): i32 {
  return changetype<Feature>(layout.features).column;
}

/** Files a batch entity by entity, apart from those whose logs must grow first. What is dated up to `past` may go. */
export function addGroups(
  from: i32,
  to: i32,
  thread: i32,
  layoutAt: usize,
  groups: usize,
  rows: usize,
  past: f64,
  isMeasured: bool,
  scratches: usize,
): void {
  const layout = changetype<Layout>(layoutAt);
  const scratch = scratches + thread * scratchBytes(layoutAt);
  for (let index = from; index < to; index++) {
    if ((index - from) % FETCHED_TOGETHER === 0) {
      // Storing what was read keeps the optimiser from removing the reads.
      store<i32>(scratch, fetchAhead(layout, groups, index, min(to, index + FETCHED_TOGETHER), rows));
    }
    const group = groupAt(groups, index);
    const log = group.log;
    log.from = max(log.from, past);
    group.entries = makeRoom(layoutAt, changetype<usize>(log), group.entries);
    if (group.entries > 0) continue;
    const cursors = cursorsOf(layout, log, scratch);
    for (let at = group.from; at < group.to; at++)
      filePayment(layout, log, cursors, scratch, load<i32>(rows + at * 4), isMeasured);
  }
}
