import { Bud, columnAt, ENTRY_BYTES, Entry, Grower, HISTOGRAM_BYTES } from './grower';

function count(histogram: usize, bin: usize, sums: v128): void {
  const at = histogram + (usize(load<u8>(bin)) << 4);
  v128.store(at, f64x2.add(v128.load(at), sums));
}

function binsAt(grower: Grower, place: u32): usize {
  return grower.bins + columnAt(grower, place) * grower.stride;
}

/** Fills the histograms of the columns at places `from` up to `to`, four to a pass over the node's entries. */
export function fillHistograms(grower: Grower, bud: Bud, from: u32, to: u32): void {
  const end = bud.end;
  let histogram = bud.histograms + from * HISTOGRAM_BYTES;
  memory.fill(histogram, 0, (to - from) * HISTOGRAM_BYTES);
  let place = from;
  for (; place + 4 <= to; place += 4, histogram += 4 * HISTOGRAM_BYTES) {
    const a = binsAt(grower, place);
    const b = binsAt(grower, place + 1);
    const c = binsAt(grower, place + 2);
    const d = binsAt(grower, place + 3);
    for (let entry = bud.start; entry < end; entry += ENTRY_BYTES) {
      const sums = f64x2.promote_low_f32x4(v128.load(entry));
      const row = changetype<Entry>(entry).row;
      count(histogram, a + row, sums);
      count(histogram + HISTOGRAM_BYTES, b + row, sums);
      count(histogram + 2 * HISTOGRAM_BYTES, c + row, sums);
      count(histogram + 3 * HISTOGRAM_BYTES, d + row, sums);
    }
  }
  for (; place < to; place++, histogram += HISTOGRAM_BYTES) {
    const bins = binsAt(grower, place);
    for (let entry = bud.start; entry < end; entry += ENTRY_BYTES) {
      count(histogram, bins + changetype<Entry>(entry).row, f64x2.promote_low_f32x4(v128.load(entry)));
    }
  }
}

/** Turns the parent's histograms, which the larger child holds, into that child's own. */
export function subtractHistograms(larger: Bud, smaller: Bud, from: u32, to: u32): void {
  let part = smaller.histograms + from * HISTOGRAM_BYTES;
  const end = larger.histograms + to * HISTOGRAM_BYTES;
  for (let whole = larger.histograms + from * HISTOGRAM_BYTES; whole < end; whole += 64, part += 64) {
    v128.store(whole, f64x2.sub(v128.load(whole), v128.load(part)));
    v128.store(whole, f64x2.sub(v128.load(whole, 16), v128.load(part, 16)), 16);
    v128.store(whole, f64x2.sub(v128.load(whole, 32), v128.load(part, 32)), 32);
    v128.store(whole, f64x2.sub(v128.load(whole, 48), v128.load(part, 48)), 48);
  }
}
