// A side of a split is worth G² / (H + l2). With a label for the gradient and 1 for the hessian, the gain is the fall
// in Gini impurity, so one search serves boosted and plain trees.
import { below } from './chance';
import { Bud, columnAt, Grower, HISTOGRAM_BYTES, include, RIGHT_BINS, SEEN_BINS, Split } from './grower';

/** Subtracting histograms leaves crumbs in bins that are really empty. */
const CRUMB: f64 = 1e-9;
/** A gain below this share of the node's own worth is rounding. */
const LEAST_GAIN: f64 = 1e-9;

function gradientAt(histogram: usize, bin: u32): f64 {
  return load<f64>(histogram + (bin << 4));
}

function hessianAt(histogram: usize, bin: u32): f64 {
  return load<f64>(histogram + (bin << 4), 8);
}

/**
 * Moves the bins from `first` on to the left side, one by one. Returns the last bin of the best split
 * from `earliest` up to `last`, or -1 if none beats `split`, whose gain still includes the node's own worth.
 */
function scan(grower: Grower, bud: Bud, histogram: usize, first: u32, earliest: u32, last: u32, split: Split): i32 {
  const l2 = grower.l2;
  const least = grower.minLeafWeight;
  const most = bud.hessian - least;
  const gradient = bud.gradient;
  const hessian = bud.hessian + l2;
  let leftGradient: f64 = 0;
  let leftHessian: f64 = 0;
  let best = split.gain;
  let found = -1;
  for (let bin = first; bin <= last; bin++) {
    leftGradient += gradientAt(histogram, bin);
    leftHessian += hessianAt(histogram, bin);
    if (leftHessian < least || bin < earliest) continue;
    if (leftHessian > most) break;
    const rightGradient = gradient - leftGradient;
    const left = leftHessian + l2;
    const right = hessian - leftHessian;
    // Cross-multiplied, so that only an improvement pays for a division.
    const worth = leftGradient * leftGradient * right + rightGradient * rightGradient * left;
    if (worth <= best * (left * right)) continue;
    split.gain = worth / (left * right);
    split.leftGradient = leftGradient;
    split.leftHessian = leftHessian;
    best = split.gain * (1 + 1e-12);
    found = bin;
  }
  return found;
}

/** One of `count` places to cut. A node is known by where its entries lie, whichever thread asks. */
function randomCut(grower: Grower, bud: Bud, split: Split, count: u32): u32 {
  return below(grower.seed + split.column, u32((bud.start - grower.entries) * 31 + bud.end - bud.start), count);
}

function searchNumber(grower: Grower, bud: Bud, histogram: usize, split: Split): void {
  let earliest: u32 = 0;
  let last: u32 = 254;
  if (grower.randomCuts) {
    let low: u32 = 1;
    let high: u32 = 255;
    while (low < high && hessianAt(histogram, low) <= CRUMB) low++;
    while (low < high && hessianAt(histogram, high) <= CRUMB) high--;
    last = min<u32>(254, low + randomCut(grower, bud, split, high - low));
    earliest = last;
  }
  const hasMissing = hessianAt(histogram, 0) > CRUMB;
  const withMissingLeft = scan(grower, bud, histogram, 0, earliest, last, split);
  const withMissingRight = hasMissing ? scan(grower, bud, histogram, 1, earliest, last, split) : -1;
  const found = withMissingRight >= 0 ? withMissingRight : withMissingLeft;
  if (found < 0) return;
  // A threshold in the middle of a gap suits new rows better than one at its edge.
  let gapEnd = found;
  while (found > 0 && gapEnd < 254 && hessianAt(histogram, gapEnd + 1) <= CRUMB) gapEnd++;
  split.lastLeft = (found + gapEnd) >> 1;
  store<u8>(changetype<usize>(split), u8(withMissingRight >= 0), RIGHT_BINS);
  store<u8>(changetype<usize>(split), u8(hasMissing), SEEN_BINS);
}

/** Ranks the categories by their smoothed effect, and cuts that ranking. `scratch` holds 8,192 bytes. */
function searchCategory(grower: Grower, bud: Bud, histogram: usize, levels: u32, scratch: usize, split: Split): void {
  const keys = scratch + HISTOGRAM_BYTES;
  const mean = bud.gradient / bud.hessian;
  let count: u32 = 0;
  for (let bin: u32 = 0; bin <= levels; bin++) {
    const hessian = hessianAt(histogram, bin);
    if (hessian <= CRUMB) continue;
    const effect = (gradientAt(histogram, bin) - mean * hessian) / (hessian + grower.categorySmoothing);
    // The bin rides in the key's lowest byte.
    const key = reinterpret<f64>((reinterpret<u64>(effect) & ~u64(255)) | u64(bin));
    let at = keys + (count++ << 3);
    for (; at > keys && load<f64>(at - 8) > key; at -= 8) store<f64>(at, load<f64>(at - 8));
    store<f64>(at, key);
  }
  if (count < 2) return;
  for (let rank: u32 = 0; rank < count; rank++) {
    v128.store(scratch + (rank << 4), v128.load(histogram + (usize(load<u8>(keys + (rank << 3))) << 4)));
  }
  const last = grower.randomCuts ? randomCut(grower, bud, split, count - 1) : count - 2;
  const found = scan(grower, bud, scratch, 0, grower.randomCuts ? last : 0, last, split);
  if (found < 0) return;
  split.lastLeft = -1;
  split.gain -= grower.categoryPenalty * f64(count - 2);
  memory.fill(changetype<usize>(split) + RIGHT_BINS, 0, 64);
  for (let rank: u32 = 0; rank < count; rank++) {
    const bin = load<u8>(keys + (rank << 3));
    include(changetype<usize>(split) + SEEN_BINS, bin);
    if (rank > u32(found)) include(changetype<usize>(split) + RIGHT_BINS, bin);
  }
}

export function mayDivide(grower: Grower, bud: Bud): bool {
  return bud.depth < grower.mostDepth && bud.hessian >= 2 * grower.minLeafWeight;
}

/** Writes the best split of one column, whose histogram is ready, to `split`. Its gain is at most 0 if there is none. */
export function searchColumn(grower: Grower, bud: Bud, place: u32, scratch: usize, split: Split): void {
  const histogram = bud.histograms + place * HISTOGRAM_BYTES;
  const undivided = ((bud.gradient * bud.gradient) / (bud.hessian + grower.l2)) * (1 + LEAST_GAIN) + CRUMB;
  split.column = columnAt(grower, place);
  split.gain = undivided;
  const levels = load<u32>(grower.levels + (split.column << 2));
  if (levels > 0) searchCategory(grower, bud, histogram, levels, scratch, split);
  else searchNumber(grower, bud, histogram, split);
  split.gain -= undivided;
}
