import {
  AMOUNTS,
  amountCursor,
  FIRST_USES,
  FRAUDS,
  KNOWN_FRAUDS,
  LABELLED,
  labelCursor,
  PAYMENTS,
  SIZES,
  SQUARES,
  SUM,
} from './cursors';
import { Entry, entryAt, Feature, FRAUD, HAS_AMOUNT, Layout, Log, tallyAt } from './layout';
import { earlierKeys } from './partners';
import { amountOf, firstTime, lastAmount, lastTime, lastTimeWith, peakAmount, runStart } from './walks';

/** src/features/history/measures.ts declares each, by this name in lower case. */
enum Measure {
  COUNT,
  SUM,
  MEAN,
  SPREAD,
  RATIO,
  SETTLED_RATIO,
  DEVIATION,
  SHARE_OF_SUM,
  PREVIOUS_AMOUNT,
  PREVIOUS_RATIO,
  PEAK_RATIO,
  SECONDS_SINCE_LAST,
  SECONDS_SINCE_FIRST,
  SECONDS_SINCE_SAME,
  FIRST,
  NEW,
  DISTINCT,
  VARIETY,
  COUNT_WITH,
  SHARE_WITH,
  KNOWN_FRAUDS,
  LABELLED,
  FRAUDS,
  FRAUDS_BOTH_WAYS,
  FRAUD_RATE,
  FRAUD_RUN,
  FRAUD_RUN_SECONDS,
  FRAUD_RUN_MEAN,
}

export const MILLIONTHS: f64 = 1e6;
const FEWEST_FOR_DEVIATION = 3;
/** Against a past of equal amounts, a change would otherwise be infinitely many standard deviations. */
const LEAST_SPREAD_SHARE = 0.05;

function counted(end: usize, start: usize, offset: usize): f64 {
  return f64(load<i32>(end + offset) - load<i32>(start + offset));
}

function summed(end: usize, start: usize, offset: usize): f64 {
  const high = load<i64>(end + offset) - load<i64>(start + offset);
  return f64(high) * 4294967296.0 + f64(load<i64>(end + offset, 8) - load<i64>(start + offset, 8));
}

function spread(end: usize, start: usize): f64 {
  const low = load<u64>(end + SQUARES) - load<u64>(start + SQUARES);
  const high = load<u64>(end + SQUARES, 8) - load<u64>(start + SQUARES, 8) - u64(low > load<u64>(end + SQUARES));
  // Signed conversions are single instructions, so the top bit of the low half is carried instead.
  const squares = f64(i64(high + (low >> 63))) * 18446744073709551616.0 + f64(i64(low));
  const count = counted(end, start, AMOUNTS);
  const sum = summed(end, start, SUM);
  const scatter = squares * count - sum * sum;
  // What is left below the rounding of that subtraction is no spread at all.
  return (scatter > sum * sum * 1e-15 ? sqrt(scatter) : 0) / count;
}

/** The amount is part of the mean, which draws the ratio towards 1 where the past is thin. */
function ratio(end: usize, start: usize, amount: f64): f64 {
  return (abs(amount) * (counted(end, start, AMOUNTS) + 1)) / (summed(end, start, SIZES) + abs(amount));
}

function deviation(past: usize, start: usize, amount: f64): f64 {
  const count = counted(past, start, AMOUNTS);
  const scale = max(spread(past, start), (LEAST_SPREAD_SHARE * summed(past, start, SIZES)) / count);
  return count >= FEWEST_FOR_DEVIATION && scale > 0 ? (amount - summed(past, start, SUM) / count) / scale : NaN;
}

function over(part: f64, whole: f64): f64 {
  return whole > 0 ? part / whole : NaN;
}

/** A measure of the run of frauds with which the labelled window ends. */
function fraudRun(layout: Layout, log: Log, end: usize, start: usize, now: f64, wanted: Measure): f64 {
  let length = 0;
  let amounts = 0;
  let sum: f64 = 0;
  let began: f64 = NaN;
  const to = load<i32>(end);
  const from = counted(end, start, FRAUDS) > 0 ? runStart(layout, log, load<i32>(start), to) : to;
  for (let index = to - 1; index >= from; index--) {
    const entry = entryAt(layout, log, index);
    if (!(entry.flags & FRAUD)) continue;
    length++;
    began = entry.time;
    amounts += i32((entry.flags & HAS_AMOUNT) !== 0);
    sum += f64(entry.amount);
  }
  if (wanted === Measure.FRAUD_RUN) return length;
  return wanted === Measure.FRAUD_RUN_SECONDS ? (now - began) / 1000 : sum / (amounts * MILLIONTHS);
}

/**
 * `past` holds the totals up to `log.head`, and `head` holds the payment's own too, unless the layout is a mirror.
 * The log itself may not hold `entry`. `uses` has, for each tally, how many earlier payments had the entry's key.
 */
function measure(
  layout: Layout,
  log: Log,
  head: usize,
  past: usize,
  entry: Entry,
  uses: usize,
  amount: f64,
  own: f64,
  feature: Feature,
): f64 {
  const start = amountCursor(head, feature.cursor);
  switch (feature.measure) {
    case Measure.COUNT:
      return counted(head, start, PAYMENTS);
    case Measure.SUM:
      return summed(head, start, SUM) / MILLIONTHS;
    case Measure.MEAN:
      return summed(head, start, SUM) / (counted(head, start, AMOUNTS) * MILLIONTHS);
    case Measure.SPREAD:
      return inline.always(spread(head, start)) / MILLIONTHS;
    case Measure.RATIO:
      return inline.always(ratio(past, start, amount));
    case Measure.SETTLED_RATIO:
      return ratio(amountCursor(head, feature.recent), start, amount);
    case Measure.DEVIATION:
      return deviation(past, start, amount);
    case Measure.SHARE_OF_SUM:
      return over(abs(amount), summed(head, start, SIZES));
    case Measure.PREVIOUS_AMOUNT:
      return lastAmount(layout, log, load<i32>(start), log.head) / MILLIONTHS;
    case Measure.PREVIOUS_RATIO:
      return over(abs(amount), abs(lastAmount(layout, log, load<i32>(start), log.head)));
    case Measure.PEAK_RATIO: {
      const peak = peakAmount(layout, log, load<i32>(start), log.head);
      return over(peak * counted(past, start, AMOUNTS), summed(past, start, SIZES));
    }
    case Measure.SECONDS_SINCE_LAST:
      return (entry.time - lastTime(layout, log, load<i32>(start), log.head)) / 1000;
    case Measure.SECONDS_SINCE_FIRST: {
      const first = firstTime(layout, log, load<i32>(start), log.head);
      return isNaN(first) && !layout.isMirror ? 0 : (entry.time - first) / 1000;
    }
    case Measure.SECONDS_SINCE_SAME: {
      if (!(load<f64>(uses + feature.tally * 8) > 0)) return NaN;
      const partner = tallyAt(layout, feature.tally).partner;
      return (entry.time - lastTimeWith(layout, log, load<i32>(start), log.head, entry, partner)) / 1000;
    }
    case Measure.FIRST:
      return isNaN(load<f64>(uses + feature.tally * 8)) ? NaN : f64(load<f64>(uses + feature.tally * 8) === 0);
    case Measure.NEW:
      return counted(head, start, FIRST_USES + feature.tally * 4);
    case Measure.DISTINCT:
    case Measure.VARIETY: {
      const isNew = load<f64>(uses + feature.tally * 8) === 0;
      const distinct = f64(earlierKeys(layout, log, head, feature.tally)) + own * f64(isNew);
      return feature.measure === Measure.DISTINCT ? distinct : distinct / counted(head, start, PAYMENTS);
    }
    case Measure.COUNT_WITH:
      return load<f64>(uses + feature.tally * 8) + own;
    case Measure.SHARE_WITH:
      return load<f64>(uses + feature.tally * 8) / (counted(head, start, PAYMENTS) - own);
    case Measure.KNOWN_FRAUDS:
      return counted(past, start, KNOWN_FRAUDS);
  }
  const newest = labelCursor(layout, head, 0);
  const oldest = labelCursor(layout, head, feature.cursor);
  if (feature.measure === Measure.LABELLED) return counted(newest, oldest, LABELLED);
  if (feature.measure === Measure.FRAUDS || feature.measure === Measure.FRAUDS_BOTH_WAYS) {
    return counted(newest, oldest, FRAUDS);
  }
  if (feature.measure === Measure.FRAUD_RATE)
    return counted(newest, oldest, FRAUDS) / counted(newest, oldest, LABELLED);
  return fraudRun(layout, log, newest, oldest, entry.time, feature.measure);
}

export function writeFeatures(
  layout: Layout,
  log: Log,
  head: usize,
  past: usize,
  entry: Entry,
  uses: usize,
  out: usize,
): void {
  const amount = inline.always(amountOf(entry));
  const own = f64(!layout.isMirror);
  const isExact = layout.isExact;
  const end = layout.features + layout.featureCount * offsetof<Feature>();
  for (let at = layout.features; at < end; at += offsetof<Feature>()) {
    const feature = changetype<Feature>(at);
    let value = inline.always(measure(layout, log, head, past, entry, uses, amount, own, feature));
    const cell = out + (feature.column << (2 + isExact));
    if (feature.isAdded) value += isExact ? load<f64>(cell) : load<f32>(cell);
    // The bits of a computed NaN differ between processors. Choosing between integers needs no branch.
    if (isExact) store<u64>(cell, select<u64>(reinterpret<u64>(f64.NaN), reinterpret<u64>(value), isNaN(value)));
    else store<u32>(cell, select<u32>(reinterpret<u32>(f32.NaN), reinterpret<u32>(f32(value)), isNaN(value)));
  }
}
