import { cursorAt, resetCursors } from './cursors';
import {
  cursorsBytes,
  entryAt,
  entryBytes,
  HEADER_BYTES,
  indexAfter,
  isSmall,
  Layout,
  Log,
  storedCursors,
} from './layout';
import { fillTables, tablesBytes } from './partners';

export function logBytes(layoutAt: usize, capacity: i32): f64 {
  const layout = changetype<Layout>(layoutAt);
  const entries = f64(HEADER_BYTES) + f64(capacity) * f64(entryBytes(layout));
  return isSmall(capacity) ? entries : entries + f64(cursorsBytes(layout) + tablesBytes(layout, capacity));
}

export function openLog(layoutAt: usize, logAt: usize, capacity: i32, from: f64): void {
  const layout = changetype<Layout>(layoutAt);
  const log = changetype<Log>(logAt);
  memory.fill(logAt, 0, HEADER_BYTES);
  log.capacity = capacity;
  log.from = from;
  if (isSmall(capacity)) return;
  resetCursors(layout, storedCursors(layout, log), 0);
  fillTables(layout, log);
}

export function capacityOf(log: usize): i32 {
  return changetype<Log>(log).capacity;
}

export function completeFrom(log: usize): f64 {
  return changetype<Log>(log).from;
}

export function sequenceOf(log: usize): f64 {
  return changetype<Log>(log).sequence;
}

export function setSequence(log: usize, sequence: f64): void {
  changetype<Log>(log).sequence = sequence;
}

/** Lets the log drop what is dated up to `time` when it next moves. Says whether that is all of it. */
export function expire(layout: usize, logAt: usize, time: f64): bool {
  const log = changetype<Log>(logAt);
  log.from = max(log.from, time);
  return log.count === 0 || entryAt(changetype<Layout>(layout), log, log.count - 1).time <= time;
}

function expiredEntries(layout: Layout, log: Log): i32 {
  let passed = log.head;
  if (!isSmall(log.capacity)) {
    for (let place = 0; place < layout.amountCursors + layout.labelCursors; place++) {
      passed = min(passed, load<i32>(cursorAt(layout, storedCursors(layout, log), place)));
    }
  }
  return passed === 0 || entryAt(layout, log, passed - 1).time <= log.from ? passed : indexAfter(layout, log, log.from);
}

/** Drops what has expired if that makes room for `incoming` entries. Gives 0, or else how many a new block must hold. */
export function makeRoom(layout: usize, logAt: usize, incoming: i32): i32 {
  const log = changetype<Log>(logAt);
  if (log.count + incoming <= log.capacity) return 0;
  const kept = log.count - expiredEntries(changetype<Layout>(layout), log);
  // The slack keeps a full log from moving at every payment.
  const needed = kept + max(incoming, kept >> 2);
  // A log that has shrunk to well under half of its block gives that up, or each would stay as large as it ever was.
  if (needed > log.capacity || needed < 3 * (log.capacity >> 3)) return needed;
  moveLog(layout, logAt, logAt, log.capacity);
  return 0;
}

/** The new block may be the old one. */
export function moveLog(layoutAt: usize, oldAt: usize, logAt: usize, capacity: i32): void {
  const layout = changetype<Layout>(layoutAt);
  const old = changetype<Log>(oldAt);
  const log = changetype<Log>(logAt);
  const dropped = expiredEntries(layout, old);
  if (logAt !== oldAt) memory.copy(logAt, oldAt, HEADER_BYTES);
  log.capacity = capacity;
  log.count -= dropped;
  log.head -= dropped;
  memory.copy(logAt + HEADER_BYTES, changetype<usize>(entryAt(layout, old, dropped)), log.count * entryBytes(layout));
  if (isSmall(capacity)) return;
  const cursors = storedCursors(layout, log);
  if (isSmall(old.capacity)) resetCursors(layout, cursors, old.head);
  else if (logAt !== oldAt) memory.copy(cursors, storedCursors(layout, old), cursorsBytes(layout));
  for (let place = 0; place < layout.amountCursors + layout.labelCursors; place++) {
    const cursor = cursorAt(layout, cursors, place);
    store<i32>(cursor, load<i32>(cursor) - dropped);
  }
  fillTables(layout, log);
}
