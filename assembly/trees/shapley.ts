// Exact path-dependent TreeSHAP. For a column on the path to a leaf, let z be the share of training rows that follow
// the path at that column's splits, s be 1 if this row does and else 0, and f(t) = z + (s - z) t. The column's Shapley
// value from that leaf is the integral over [0, 1] of value * (s - z) / f(t) * the product of every column's f(t).
// That is a polynomial, which Gauss-Legendre points integrate exactly. Products pass down the tree and sums pass up,
// so a tree costs its nodes times half its depth.
import { addTo, holds, nodeAt } from './nodes';

/** What a node's incoming branch adds to the path. */
@unmanaged
class Branch {
  /** z, for the column that its parent splits. */
  share: f64;
  /** The nearest node above that was reached by a split of the same column, or the root. */
  earlier: u32;
}

// A node's scratch space is s and s - z, then these two vectors for each pair of points.
const HEAD: usize = 16;
const PAIR: usize = 32;
const PRODUCT: usize = 16;
const INVERSE: usize = 32;

function branchAt(branches: usize, index: u32): Branch {
  return changetype<Branch>(branches + (usize(index) << 4));
}

/** `points` holds, for each of `pairs`, two positions and then their two weights. */
export function creditTree(
  root: usize,
  nodes: u32,
  branches: usize,
  points: usize,
  pairs: usize,
  bins: usize,
  stride: usize,
  scratch: usize,
  credits: usize,
): void {
  const span = pairs * PAIR;
  const size = HEAD + span;
  const one = f64x2.splat(1);
  store<f64>(scratch, 1);
  store<f64>(scratch, 0, 8);
  for (let pair: usize = 0; pair < span; pair += PAIR) {
    v128.store(scratch + pair, v128.load(points + pair, 16), PRODUCT);
    v128.store(scratch + pair, one, INVERSE);
  }

  for (let child: u32 = 1; child < nodes; child += 2) {
    const index = nodeAt(root, child).parent;
    const split = nodeAt(root, index);
    const parent = scratch + index * size;
    const earlier = scratch + branchAt(branches, child).earlier * size;
    const left = scratch + child * size;
    const right = left + size;
    const followsRight = load<f64>(earlier) * f64(i32(holds(split.test, load<u8>(bins + split.column * stride))));
    const follows = f64x2(load<f64>(earlier) - followsRight, followsRight);
    const leftShare = f64x2.splat(branchAt(branches, child).share);
    const rightShare = f64x2.splat(branchAt(branches, child + 1).share);
    const leftSlope = f64x2.sub(f64x2.splat(f64x2.extract_lane(follows, 0)), leftShare);
    const rightSlope = f64x2.sub(f64x2.splat(followsRight), rightShare);
    v128.store(left, f64x2.replace_lane(leftSlope, 0, f64x2.extract_lane(follows, 0)));
    v128.store(right, f64x2.replace_lane(rightSlope, 0, followsRight));
    for (let pair: usize = 0; pair < span; pair += PAIR) {
      const t = v128.load(points + pair);
      const others = f64x2.mul(v128.load(parent + pair, PRODUCT), v128.load(earlier + pair, INVERSE));
      const leftFactor = f64x2.add(leftShare, f64x2.mul(leftSlope, t));
      const rightFactor = f64x2.add(rightShare, f64x2.mul(rightSlope, t));
      const inverse = f64x2.div(one, f64x2.mul(leftFactor, rightFactor));
      v128.store(left + pair, f64x2.mul(others, leftFactor), PRODUCT);
      v128.store(left + pair, f64x2.mul(inverse, rightFactor), INVERSE);
      v128.store(right + pair, f64x2.mul(others, rightFactor), PRODUCT);
      v128.store(right + pair, f64x2.mul(inverse, leftFactor), INVERSE);
    }
  }

  // On the way up a split's product gives way to the sum over its leaves, and its own value is 1.
  for (let child = i32(nodes) - 2; child > 0; child -= 2) {
    const index = nodeAt(root, child).parent;
    const parent = scratch + index * size;
    const earlier = scratch + branchAt(branches, child).earlier * size;
    const left = scratch + child * size;
    const right = left + size;
    const leftValue = f64x2.splat(nodeAt(root, child).value);
    const rightValue = f64x2.splat(nodeAt(root, child + 1).value);
    const leftSlope = v128.load64_splat(left, 8);
    const rightSlope = v128.load64_splat(right, 8);
    const earlierSlope = v128.load64_splat(earlier, 8);
    let credit = f64x2.splat(0);
    for (let pair: usize = 0; pair < span; pair += PAIR) {
      const leftSum = f64x2.mul(v128.load(left + pair, PRODUCT), leftValue);
      const rightSum = f64x2.mul(v128.load(right + pair, PRODUCT), rightValue);
      const sum = f64x2.add(leftSum, rightSum);
      const leftPart = f64x2.mul(leftSum, f64x2.mul(leftSlope, v128.load(left + pair, INVERSE)));
      const rightPart = f64x2.mul(rightSum, f64x2.mul(rightSlope, v128.load(right + pair, INVERSE)));
      // The earlier split of this column will credit these leaves too, so its part is taken back here.
      const earlierPart = f64x2.mul(sum, f64x2.mul(earlierSlope, v128.load(earlier + pair, INVERSE)));
      credit = f64x2.add(credit, f64x2.sub(f64x2.add(leftPart, rightPart), earlierPart));
      v128.store(parent + pair, sum, PRODUCT);
    }
    const total = f64x2.extract_lane(credit, 0) + f64x2.extract_lane(credit, 1);
    addTo(credits + (usize(nodeAt(root, index).column) << 3), total);
  }
}
