import { cursorAt, passAmount, resetCursors, seekAll } from './cursors';
import {
  AMOUNT_CURSOR_BYTES,
  cursorsBytes,
  ENTRY,
  Entry,
  entryAt,
  entryBytes,
  FIRST_USE,
  FRAUD,
  HAS_AMOUNT,
  HEADER_BYTES,
  HELD_SHIFT,
  indexAfter,
  isSmall,
  KNOWN,
  keyAt,
  Layout,
  Log,
  PAYMENT,
  storedCursors,
} from './layout';
import { MILLIONTHS, writeFeatures } from './measures';
import { fillTables, followShift, noteUse, tablesBytes } from './partners';

/** Larger amounts count as this much, which keeps the totals of their squares within 128 bits. */
const LARGEST_AMOUNT: f64 = 1e12;

/** A thread's scratch space holds a copy of the head, and the cursors of a small log. */
export function scratchBytes(layout: usize): usize {
  return (AMOUNT_CURSOR_BYTES + cursorsBytes(changetype<Layout>(layout)) + 127) & ~63;
}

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
  let expired = min(log.head, indexAfter(layout, log, log.from));
  if (isSmall(log.capacity)) return expired;
  for (let place = 0; place < layout.amountCursors + layout.labelCursors; place++) {
    expired = min(expired, load<i32>(cursorAt(layout, storedCursors(layout, log), place)));
  }
  return expired;
}

/** 0 if the log has room for `incoming` more entries, or else how many a new block must hold. */
export function roomNeeded(layout: usize, logAt: usize, incoming: i32): i32 {
  const log = changetype<Log>(logAt);
  if (log.count + incoming <= log.capacity) return 0;
  const kept = log.count - expiredEntries(changetype<Layout>(layout), log);
  // The slack keeps a full log from moving at every payment.
  return kept + max(incoming, kept >> 2);
}

export function moveLog(layoutAt: usize, oldAt: usize, logAt: usize, capacity: i32): void {
  const layout = changetype<Layout>(layoutAt);
  const old = changetype<Log>(oldAt);
  const log = changetype<Log>(logAt);
  const dropped = expiredEntries(layout, old);
  memory.copy(logAt, oldAt, HEADER_BYTES);
  log.capacity = capacity;
  log.count -= dropped;
  log.head -= dropped;
  memory.copy(logAt + HEADER_BYTES, changetype<usize>(entryAt(layout, old, dropped)), log.count * entryBytes(layout));
  if (isSmall(capacity)) return;
  fillTables(layout, log);
  const cursors = storedCursors(layout, log);
  if (isSmall(old.capacity)) resetCursors(layout, cursors, old.head);
  else memory.copy(cursors, storedCursors(layout, old), cursorsBytes(layout));
  for (let place = 0; place < layout.amountCursors + layout.labelCursors; place++) {
    const cursor = cursorAt(layout, cursors, place);
    store<i32>(cursor, load<i32>(cursor) - dropped);
  }
}

function cursorsOf(layout: Layout, log: Log, scratch: usize): usize {
  if (!isSmall(log.capacity)) return storedCursors(layout, log);
  resetCursors(layout, scratch + AMOUNT_CURSOR_BYTES, log.head);
  return scratch + AMOUNT_CURSOR_BYTES;
}

/** No cursor may stand beyond `index`. */
function insertEntry(layout: Layout, log: Log, index: i32, time: f64, row: i32): Entry {
  const entry = entryAt(layout, log, index);
  const later = log.count++ - index;
  if (later > 0) {
    memory.copy(changetype<usize>(entry) + entryBytes(layout), changetype<usize>(entry), later * entryBytes(layout));
    if (!isSmall(log.capacity)) followShift(layout, log, index);
  }
  entry.time = time;
  entry.ref = load<u32>(layout.refs + row * 4);
  return entry;
}

function verdictOf(layout: Layout, row: i32): u32 {
  const label = load<f32>(layout.labels + row * 4);
  return label === 1 ? KNOWN | FRAUD : label === 0 ? KNOWN : 0;
}

function filePayment(layout: Layout, log: Log, cursors: usize, scratch: usize, row: i32, verdict: u32): void {
  const time = load<f64>(layout.times + row * 8);
  const amount = load<f64>(layout.amounts + row * 8);
  seekAll(layout, log, cursors, time);
  const index = log.head++;
  const entry = insertEntry(layout, log, index, time, row);
  entry.amount = isNaN(amount) ? 0 : i64(nearest(max(-LARGEST_AMOUNT, min(LARGEST_AMOUNT, amount)) * MILLIONTHS));
  entry.flags = ENTRY | PAYMENT | verdict | (isNaN(amount) ? 0 : HAS_AMOUNT);
  for (let partner = 0; partner < layout.partners; partner++) {
    store<f64>(keyAt(entry, partner), load<f64>(load<usize>(layout.keys + partner * 4) + row * 8));
    if (noteUse(layout, log, index, partner)) entry.flags |= FIRST_USE << partner;
  }
  for (let at: usize = 0; at < AMOUNT_CURSOR_BYTES; at += 16) v128.store(scratch + at, v128.load(cursors + at));
  inline.always(passAmount(cursors, entry, true));
  writeFeatures(layout, log, cursors, scratch, entry, layout.out + row * layout.outCols * 4);
}

function fileLabel(layout: Layout, log: Log, cursors: usize, row: i32): void {
  const knownAt = load<f64>(layout.knownAts + row * 8);
  const index = indexAfter(layout, log, knownAt);
  if (index < log.head) seekAll(layout, log, cursors, knownAt);
  const entry = insertEntry(layout, log, index, knownAt, row);
  entry.amount = load<i64>(layout.times + row * 8);
  entry.flags = ENTRY | (verdictOf(layout, row) << HELD_SHIFT);
}

/** A row with a known-at time is filed as genuine, and its label apart, to take effect at that time. */
function fileRow(layout: Layout, log: Log, cursors: usize, scratch: usize, row: i32): void {
  const isLate = !isNaN(load<f64>(layout.knownAts + row * 8));
  filePayment(layout, log, cursors, scratch, row, isLate ? KNOWN : verdictOf(layout, row));
  if (isLate) fileLabel(layout, log, cursors, row);
}

/** Files the payment of row 0 and writes its features, or else files its label alone. */
export function addEvent(layoutAt: usize, logAt: usize, scratch: usize, isLabel: bool): void {
  const layout = changetype<Layout>(layoutAt);
  const log = changetype<Log>(logAt);
  const cursors = cursorsOf(layout, log, scratch);
  if (isLabel) fileLabel(layout, log, cursors, 0);
  else fileRow(layout, log, cursors, scratch, 0);
}

/** Files a batch entity by entity, so that each log is fetched once. Entity e's rows are `rows[starts[e]...]`. */
export function addRows(
  from: i32,
  to: i32,
  thread: i32,
  layoutAt: usize,
  logs: usize,
  starts: usize,
  rows: usize,
  scratches: usize,
): void {
  const layout = changetype<Layout>(layoutAt);
  const scratch = scratches + thread * scratchBytes(layoutAt);
  for (let entity = from; entity < to; entity++) {
    const log = load<Log>(logs + entity * 4);
    const cursors = cursorsOf(layout, log, scratch);
    for (let at = load<i32>(starts + entity * 4); at < load<i32>(starts + entity * 4, 4); at++) {
      fileRow(layout, log, cursors, scratch, load<i32>(rows + at * 4));
    }
  }
}
