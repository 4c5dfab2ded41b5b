import { addTo, nodeAt, THRESHOLD_TESTS } from './nodes';
import { isAbove, isInSet, shiftOf, thresholdOf } from './sides';

/** Moves the rows that are at `parent` to a child. Children have higher numbers, and true is -1. */
function descend(at: v128, parent: v128, left: v128, goesRight: v128): v128 {
  return i8x16.max_u(at, v128.and(i8x16.eq(at, parent), i8x16.sub(left, goesRight)));
}

/**
 * Adds one tree of few nodes to the scores of up to 64 rows. Every row meets every split, in the order in which
 * they were made: sixteen rows to an instruction is far cheaper than following each row's own path.
 */
export function sweepTree(
  root: usize,
  nodes: u32,
  tests: usize,
  bins: usize,
  stride: usize,
  rows: i32,
  scratch: usize,
  scores: usize,
): void {
  let a = i8x16.splat(0);
  let b = a;
  let c = a;
  let d = a;
  for (let child: u32 = 1; child < nodes; child += 2) {
    const index = nodeAt(root, child).parent;
    const split = nodeAt(root, index);
    const column = bins + usize(split.column) * stride;
    const test = u32((split.test - tests) >> 5);
    const parent = i8x16.splat(i8(index));
    const left = i8x16.splat(i8(child));
    if (test < THRESHOLD_TESTS) {
      const shift = shiftOf(test);
      const threshold = thresholdOf(test);
      a = descend(a, parent, left, isAbove(v128.load(column), shift, threshold));
      b = descend(b, parent, left, isAbove(v128.load(column, 16), shift, threshold));
      c = descend(c, parent, left, isAbove(v128.load(column, 32), shift, threshold));
      d = descend(d, parent, left, isAbove(v128.load(column, 48), shift, threshold));
    } else {
      a = descend(a, parent, left, isInSet(v128.load(column), split.test));
      b = descend(b, parent, left, isInSet(v128.load(column, 16), split.test));
      c = descend(c, parent, left, isInSet(v128.load(column, 32), split.test));
      d = descend(d, parent, left, isInSet(v128.load(column, 48), split.test));
    }
  }
  v128.store(scratch, a);
  v128.store(scratch, b, 16);
  v128.store(scratch, c, 32);
  v128.store(scratch, d, 48);
  let row: usize = 0;
  for (; row + 4 <= usize(rows); row += 4) {
    const at = scores + (row << 3);
    v128.store(at, f64x2.add(v128.load(at), inline.always(leafPair(root, scratch + row))));
    v128.store(at, f64x2.add(v128.load(at, 16), inline.always(leafPair(root, scratch + row + 2))), 16);
  }
  for (; row < usize(rows); row++) addTo(scores + (row << 3), nodeAt(root, load<u8>(scratch + row)).value);
}

function leafPair(root: usize, leaves: usize): v128 {
  const first = v128.load32_zero(root + (usize(load<u8>(leaves)) << 4), 12);
  return f64x2.promote_low_f32x4(v128.load32_lane(root + (usize(load<u8>(leaves, 1)) << 4), first, 1, 12));
}
