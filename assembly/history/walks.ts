import { Entry, entryAt, FRAUD, HAS_AMOUNT, KNOWN, keyAt, Layout, Log, PAYMENT } from './layout';

// What no totals can tell is read from the entries themselves, a bounded number of them. Where payments with the same
// time are hidden from each other, their order says nothing, so they are taken together or not at all.

/** A run is followed back through this many payments at most, so a busy merchant's costs no more than any other. */
const LONGEST_RUN = 100;
/** Of more simultaneous payments than this, none is the previous one. */
const MOST_PREVIOUS = 16;
/** A partner is looked for among this many of the latest payments. */
const MOST_SEARCHED = 32;
/** A peak is the largest amount of this many of the latest payments. */
const PEAK_PAYMENTS = 8;

export function amountOf(entry: Entry): f64 {
  return entry.flags & HAS_AMOUNT ? f64(entry.amount) : NaN;
}

/** The time of the first payment among the entries `from` up to `to`, or NaN. */
export function firstTime(layout: Layout, log: Log, from: i32, to: i32): f64 {
  for (let index = from; index < to; index++) {
    const entry = entryAt(layout, log, index);
    if (entry.flags & PAYMENT) return entry.time;
  }
  return NaN;
}

export function lastTime(layout: Layout, log: Log, from: i32, to: i32): f64 {
  for (let index = to - 1; index >= from; index--) {
    const entry = entryAt(layout, log, index);
    if (entry.flags & PAYMENT) return entry.time;
  }
  return NaN;
}

/** The time of the last payment that had the same value of a partner column as `own`, or NaN. */
export function lastTimeWith(layout: Layout, log: Log, from: i32, to: i32, own: Entry, partner: i32): f64 {
  const key = load<f64>(keyAt(own, partner));
  let steps = 0;
  let time: f64 = NaN;
  for (let index = to - 1; index >= from; index--) {
    const entry = entryAt(layout, log, index);
    if (entry.time < time) break;
    if (!(entry.flags & PAYMENT)) continue;
    if (steps++ === MOST_SEARCHED) return NaN;
    if (load<f64>(keyAt(entry, partner)) !== key) continue;
    time = entry.time;
    if (layout.blindSpot === 0) break;
  }
  return time;
}

/** The amount of the last payment, or the mean of the last simultaneous ones. */
export function lastAmount(layout: Layout, log: Log, from: i32, to: i32): f64 {
  let count = 0;
  let sum: f64 = 0;
  let time: f64 = NaN;
  for (let index = to - 1; index >= from && count <= MOST_PREVIOUS; index--) {
    const entry = entryAt(layout, log, index);
    if (entry.time < time) break;
    if (!(entry.flags & PAYMENT)) continue;
    if (layout.blindSpot === 0) return amountOf(entry);
    count++;
    sum += amountOf(entry);
    time = entry.time;
  }
  return count > MOST_PREVIOUS ? NaN : sum / count;
}

/** The largest size of the latest payments' amounts, or NaN. */
export function peakAmount(layout: Layout, log: Log, from: i32, to: i32): f64 {
  let peak: f64 = -1;
  let ofLaterTimes = peak;
  let steps = 0;
  let time: f64 = NaN;
  for (let index = to - 1; index >= from; index--) {
    const entry = entryAt(layout, log, index);
    if (!(entry.flags & PAYMENT)) continue;
    if (layout.blindSpot === 0 || entry.time !== time) ofLaterTimes = peak;
    if (steps++ === PEAK_PAYMENTS) {
      peak = ofLaterTimes;
      break;
    }
    if (entry.flags & HAS_AMOUNT) peak = max(peak, f64(abs(entry.amount)));
    time = entry.time;
  }
  return peak < 0 ? NaN : peak;
}

/** The index from which every labelled payment up to `to` is a fraud. */
export function runStart(layout: Layout, log: Log, from: i32, to: i32): i32 {
  let start = to;
  let steps = 0;
  let time: f64 = NaN;
  for (let index = to - 1; index >= from; index--) {
    const entry = entryAt(layout, log, index);
    if (!(entry.flags & PAYMENT)) continue;
    if (layout.blindSpot === 0 || entry.time !== time) start = index + 1;
    if ((entry.flags & (KNOWN | FRAUD)) === KNOWN || steps++ === LONGEST_RUN) return start;
    time = entry.time;
  }
  return from;
}
