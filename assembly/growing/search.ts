import { below } from './chance';
import { bestCut, sumBins, sumsAt, tryCut } from './cuts';
import { Bud, columnAt, Grower, include, lastBinAt, RIGHT_BINS, SEARCH_BYTES, SEEN_BINS, Split } from './grower';

/** Subtracting histograms leaves crumbs in bins that are really empty. */
const CRUMB: f64 = 1e-9;
/** A gain below this share of the node's own worth is rounding. */
const LEAST_GAIN: f64 = 1e-9;
const LAST_THRESHOLD = 254;

function gradientAt(histogram: usize, bin: u32): f64 {
  return load<f64>(histogram + (bin << 4));
}

function hessianAt(histogram: usize, bin: u32): f64 {
  return load<f64>(histogram + (bin << 4), 8);
}

/** One of `count` places to cut. A node is known by where its blocks lie, whichever thread asks. */
function randomCut(grower: Grower, bud: Bud, split: Split, count: u32): u32 {
  return below(grower.seed + split.column, u32(bud.start - grower.blocks) * 31 + bud.rows * 16, count);
}

/** A random cut between the lowest and the highest bin that the node's rows have. */
function randomThreshold(grower: Grower, bud: Bud, histogram: usize, lastBin: u32, split: Split): u32 {
  let low: u32 = 1;
  let high = lastBin;
  while (low < high && hessianAt(histogram, low) <= CRUMB) low++;
  while (low < high && hessianAt(histogram, high) <= CRUMB) high--;
  return min<u32>(LAST_THRESHOLD, low + randomCut(grower, bud, split, high - low));
}

function searchNumber(grower: Grower, bud: Bud, histogram: usize, lastBin: u32, split: Split): void {
  const last = min<u32>(LAST_THRESHOLD, lastBin);
  const hasMissing = hessianAt(histogram, 0) > CRUMB;
  let cut = grower.randomCuts
    ? randomThreshold(grower, bud, histogram, lastBin, split)
    : bestCut(grower, bud, histogram, 0, last);
  let known = sumBins(histogram, 1, cut);
  let found = tryCut(grower, bud, f64x2.add(known, sumsAt(histogram, 0)), split) ? i32(cut) : -1;
  if (hasMissing && !grower.randomCuts) {
    cut = bestCut(grower, bud, histogram, 1, last);
    known = sumBins(histogram, 1, cut);
  }
  const isMissingRight = hasMissing && tryCut(grower, bud, known, split);
  if (isMissingRight) found = cut;
  if (found < 0) return;
  // A threshold in the middle of a gap suits new rows better than one at its edge.
  let gapEnd = found;
  while (found > 0 && gapEnd < i32(last) && hessianAt(histogram, gapEnd + 1) <= CRUMB) gapEnd++;
  split.lastLeft = (found + gapEnd) >> 1;
  store<u8>(changetype<usize>(split), u8(isMissingRight), RIGHT_BINS);
  store<u8>(changetype<usize>(split), u8(hasMissing), SEEN_BINS);
}

/** Ranks the categories by their smoothed effect, and cuts that ranking. */
function searchCategory(grower: Grower, bud: Bud, histogram: usize, levels: u32, scratch: usize, split: Split): void {
  const keys = scratch + SEARCH_BYTES / 2;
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
  const found = grower.randomCuts
    ? randomCut(grower, bud, split, count - 1)
    : bestCut(grower, bud, scratch, 0, count - 2);
  if (!tryCut(grower, bud, sumBins(scratch, 0, found), split)) return;
  split.lastLeft = -1;
  split.gain -= grower.categoryPenalty * f64(count - 2);
  memory.fill(changetype<usize>(split) + RIGHT_BINS, 0, 64);
  for (let rank: u32 = 0; rank < count; rank++) {
    const bin = load<u8>(keys + (rank << 3));
    include(changetype<usize>(split) + SEEN_BINS, bin);
    if (rank > found) include(changetype<usize>(split) + RIGHT_BINS, bin);
  }
}

export function mayDivide(grower: Grower, bud: Bud): bool {
  return bud.depth < grower.mostDepth && bud.hessian >= 2 * grower.minLeafWeight;
}

/** Writes the best split of one column, whose histogram is ready, to `split`. Its gain is at most 0 if there is none. */
export function searchColumn(
  grower: Grower,
  bud: Bud,
  place: u32,
  histogram: usize,
  scratch: usize,
  split: Split,
): void {
  const undivided = ((bud.gradient * bud.gradient) / (bud.hessian + grower.l2)) * (1 + LEAST_GAIN) + CRUMB;
  split.column = columnAt(grower, place);
  split.gain = undivided;
  const levels = load<u32>(grower.levels + (split.column << 2));
  if (levels > 0) searchCategory(grower, bud, histogram, levels, scratch, split);
  else searchNumber(grower, bud, histogram, lastBinAt(grower, place), split);
  split.gain -= undivided;
}
