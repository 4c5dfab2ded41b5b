// Three measures of rising cost: to a node's box, to a panel on the grid, and to one row exactly.
// The metric is a type argument, so that each loop is compiled once for each and holds no branch.
import { PANEL_LINE } from './tree';

export class Euclidean {}
export class Manhattan {}

export function boxMeasure<Metric>(point: usize, box: usize, rowBytes: usize): f32 {
  let sum = f32x4.splat(0);
  for (let at: usize = 0; at < rowBytes; at += 16) {
    const values = v128.load(point + at);
    const inside = f32x4.pmin(f32x4.pmax(values, v128.load(box + at)), v128.load(box + rowBytes + at));
    const gap = f32x4.sub(values, inside);
    sum = f32x4.add(sum, idof<Metric>() === idof<Manhattan>() ? f32x4.abs(gap) : f32x4.mul(gap, gap));
  }
  sum = f32x4.add(sum, v128.shuffle<f32>(sum, sum, 2, 3, 0, 1));
  return f32x4.extract_lane(sum, 0) + f32x4.extract_lane(sum, 1);
}

function pairMeasure<Metric>(a: usize, b: usize): v128 {
  const gap = f64x2.sub(f64x2.promote_low_f32x4(v128.load64_zero(a)), f64x2.promote_low_f32x4(v128.load64_zero(b)));
  return idof<Metric>() === idof<Manhattan>() ? f64x2.abs(gap) : f64x2.mul(gap, gap);
}

export function exactMeasure<Metric>(a: usize, b: usize, rowBytes: usize): f64 {
  let low = f64x2.splat(0);
  let high = low;
  for (let at: usize = 0; at < rowBytes; at += 16) {
    low = f64x2.add(low, inline.always(pairMeasure<Metric>(a + at, b + at)));
    high = f64x2.add(high, inline.always(pairMeasure<Metric>(a + at + 8, b + at + 8)));
  }
  const sum = f64x2.add(low, high);
  return f64x2.extract_lane(sum, 0) + f64x2.extract_lane(sum, 1);
}

function addCloseness<Metric>(sum: v128, own: v128, others: v128): v128 {
  if (idof<Metric>() === idof<Manhattan>()) {
    return i32x4.sub(sum, i32x4.extadd_pairwise_i16x8_s(i16x8.abs(i16x8.sub(own, others))));
  }
  return i32x4.add(sum, i32x4.dot_i16x8_s(own, others));
}

function lanesAbove(a: v128, b: v128, c: v128, d: v128, floor: v128): u32 {
  const low = i16x8.narrow_i32x4_s(i32x4.gt_s(a, floor), i32x4.gt_s(b, floor));
  const high = i16x8.narrow_i32x4_s(i32x4.gt_s(c, floor), i32x4.gt_s(d, floor));
  return i8x16.bitmask(i8x16.narrow_i16x8_s(low, high));
}

/**
 * For two queries, 16 bits each: the rows of the panel whose closeness is above the query's floor. Closeness is minus
 * the Manhattan distance, or minus half the squared distance by way of dot products. These are whole numbers, so
 * nothing cancels, and one instruction makes eight products. A larger tile would not fit in the registers.
 * Most panels are ruled out by the leading part alone.
 */
export function screenPanel<Metric>(
  panel: usize,
  leadingWords: usize,
  words: usize,
  one: usize,
  oneFloor: i32,
  other: usize,
  otherFloor: i32,
): u32 {
  let a = i32x4.splat(0);
  let b = a;
  let c = a;
  let d = a;
  let e = a;
  let f = a;
  let g = a;
  let h = a;
  let floorOfOne = oneFloor;
  let floorOfOther = otherFloor;
  let line = panel;
  let at: usize = 0;
  let end = leadingWords * 4;
  while (true) {
    let rows = v128.load(line);
    a = i32x4.sub(a, rows);
    e = i32x4.sub(e, rows);
    rows = v128.load(line, 16);
    b = i32x4.sub(b, rows);
    f = i32x4.sub(f, rows);
    rows = v128.load(line, 32);
    c = i32x4.sub(c, rows);
    g = i32x4.sub(g, rows);
    rows = v128.load(line, 48);
    d = i32x4.sub(d, rows);
    h = i32x4.sub(h, rows);
    floorOfOne += load<i32>(one + at);
    floorOfOther += load<i32>(other + at);
    for (at += 4, line += PANEL_LINE; at < end; at += 4, line += PANEL_LINE) {
      const cells = v128.load32_splat(one + at);
      const otherCells = v128.load32_splat(other + at);
      rows = v128.load(line);
      a = inline.always(addCloseness<Metric>(a, cells, rows));
      e = inline.always(addCloseness<Metric>(e, otherCells, rows));
      rows = v128.load(line, 16);
      b = inline.always(addCloseness<Metric>(b, cells, rows));
      f = inline.always(addCloseness<Metric>(f, otherCells, rows));
      rows = v128.load(line, 32);
      c = inline.always(addCloseness<Metric>(c, cells, rows));
      g = inline.always(addCloseness<Metric>(g, otherCells, rows));
      rows = v128.load(line, 48);
      d = inline.always(addCloseness<Metric>(d, cells, rows));
      h = inline.always(addCloseness<Metric>(h, otherCells, rows));
    }
    const low = inline.always(lanesAbove(a, b, c, d, i32x4.splat(floorOfOne)));
    const hits = low | (inline.always(lanesAbove(e, f, g, h, i32x4.splat(floorOfOther))) << 16);
    if (hits === 0 || end === words * 4) return hits;
    end = words * 4;
  }
}
