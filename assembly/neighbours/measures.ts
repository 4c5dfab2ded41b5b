// Three measures of rising cost: to a node's box, to a panel on the grid, and to one row exactly.
// Each takes `manhattan` as a constant, so that inlining leaves no branch in its loop.
import { PANEL_LINE } from './tree';

export function boxMeasure(point: usize, box: usize, rowBytes: usize, manhattan: bool): f32 {
  let sum = f32x4.splat(0);
  for (let at: usize = 0; at < rowBytes; at += 16) {
    const values = v128.load(point + at);
    const inside = f32x4.pmin(f32x4.pmax(values, v128.load(box + at)), v128.load(box + rowBytes + at));
    const gap = f32x4.sub(values, inside);
    sum = f32x4.add(sum, manhattan ? f32x4.abs(gap) : f32x4.mul(gap, gap));
  }
  sum = f32x4.add(sum, v128.shuffle<f32>(sum, sum, 2, 3, 0, 1));
  return f32x4.extract_lane(sum, 0) + f32x4.extract_lane(sum, 1);
}

function pairMeasure(a: usize, b: usize, manhattan: bool): v128 {
  const gap = f64x2.sub(f64x2.promote_low_f32x4(v128.load64_zero(a)), f64x2.promote_low_f32x4(v128.load64_zero(b)));
  return manhattan ? f64x2.abs(gap) : f64x2.mul(gap, gap);
}

export function exactMeasure(a: usize, b: usize, rowBytes: usize, manhattan: bool): f64 {
  let low = f64x2.splat(0);
  let high = low;
  for (let at: usize = 0; at < rowBytes; at += 16) {
    low = f64x2.add(low, inline.always(pairMeasure(a + at, b + at, manhattan)));
    high = f64x2.add(high, inline.always(pairMeasure(a + at + 8, b + at + 8, manhattan)));
  }
  const sum = f64x2.add(low, high);
  return f64x2.extract_lane(sum, 0) + f64x2.extract_lane(sum, 1);
}

function addCloseness(sum: v128, own: v128, others: v128, manhattan: bool): v128 {
  if (manhattan) return i32x4.sub(sum, i32x4.extadd_pairwise_i16x8_s(i16x8.abs(i16x8.sub(own, others))));
  return i32x4.add(sum, i32x4.dot_i16x8_s(own, others));
}

function lanesAbove(a: v128, b: v128, c: v128, d: v128, floor: v128): u32 {
  const low = i16x8.narrow_i32x4_s(i32x4.gt_s(a, floor), i32x4.gt_s(b, floor));
  const high = i16x8.narrow_i32x4_s(i32x4.gt_s(c, floor), i32x4.gt_s(d, floor));
  return i8x16.bitmask(i8x16.narrow_i16x8_s(low, high));
}

/**
 * A bit for each row of the panel whose closeness is above `floor`. Closeness is minus the Manhattan distance, or the
 * dot product less half the row's squared norm: whole numbers, so nothing cancels, at eight products an instruction.
 */
export function screenPanel(cells: usize, panel: usize, columnPairs: usize, floor: i32, manhattan: bool): u32 {
  let a = v128.load(panel);
  let b = v128.load(panel, 16);
  let c = v128.load(panel, 32);
  let d = v128.load(panel, 48);
  let e = v128.load(panel, 64);
  let f = v128.load(panel, 80);
  let g = v128.load(panel, 96);
  let h = v128.load(panel, 112);
  let line = panel;
  let pair = cells;
  const end = cells + columnPairs * 4;
  do {
    line += PANEL_LINE;
    const own = v128.load32_splat(pair);
    a = inline.always(addCloseness(a, own, v128.load(line), manhattan));
    b = inline.always(addCloseness(b, own, v128.load(line, 16), manhattan));
    c = inline.always(addCloseness(c, own, v128.load(line, 32), manhattan));
    d = inline.always(addCloseness(d, own, v128.load(line, 48), manhattan));
    e = inline.always(addCloseness(e, own, v128.load(line, 64), manhattan));
    f = inline.always(addCloseness(f, own, v128.load(line, 80), manhattan));
    g = inline.always(addCloseness(g, own, v128.load(line, 96), manhattan));
    h = inline.always(addCloseness(h, own, v128.load(line, 112), manhattan));
    pair += 4;
  } while (pair < end);
  const floors = i32x4.splat(floor);
  return inline.always(lanesAbove(a, b, c, d, floors)) | (inline.always(lanesAbove(e, f, g, h, floors)) << 16);
}
