// A tree is written as its number of splits and then, for each of `mostLeaves` places, the records that
// `readTree` takes apart: 44 bytes a split, followed by 8 bytes a node. Split k makes nodes 2k + 1 and 2k + 2.
import { holds, THRESHOLD_TESTS } from '../trees/nodes';
import { below } from './chance';
import {
  Bud,
  bestOf,
  budAt,
  candidateAt,
  columnAt,
  ENTRY_BYTES,
  Entry,
  Grower,
  HISTOGRAM_BYTES,
  RIGHT_BINS,
  SEEN_BINS,
  SPLIT_BYTES,
  Split,
} from './grower';

const SPLIT_RECORD: usize = 44;
const NODE_RECORD: usize = 8;

/** Starts a tree on the entries up to `end`. */
export function plant(grower: Grower, end: usize): void {
  let sums = f64x2.splat(0);
  for (let entry = grower.entries; entry < end; entry += ENTRY_BYTES) {
    sums = f64x2.add(sums, f64x2.promote_low_f32x4(v128.load(entry)));
  }
  for (let place: u32 = 0; place < grower.cols; place++) store<u32>(grower.columns + (place << 2), place);
  grower.nodes = 0;
  grower.openCount = 0;
  addBud(grower, f64x2.extract_lane(sums, 0), f64x2.extract_lane(sums, 1), grower.entries, end, 0);
}

function addBud(grower: Grower, gradient: f64, hessian: f64, start: usize, end: usize, depth: i32): void {
  const bud = budAt(grower, grower.nodes++);
  bud.gradient = gradient;
  bud.hessian = hessian;
  bud.start = start;
  bud.end = end;
  bud.depth = depth;
  bud.histograms = grower.histograms;
  bestOf(bud).gain = 0;
}

/** Fills places `from` up to `to` with columns drawn from those at `from` and later. */
export function drawColumns(grower: Grower, from: u32, to: u32, node: u32): void {
  for (let place = from; place < to; place++) {
    const other = place + below(~grower.seed, node * grower.cols + place, grower.cols - place);
    const column = columnAt(grower, other);
    store<u32>(grower.columns + (other << 2), columnAt(grower, place));
    store<u32>(grower.columns + (place << 2), column);
  }
}

/** Gives a node the best of its candidates at places `from` up to `to`. Returns whether any was worth making. */
export function offer(grower: Grower, node: u32, side: u32, from: u32, to: u32): bool {
  let best = candidateAt(grower, from, side);
  for (let place = from + 1; place < to; place++) {
    if (candidateAt(grower, place, side).gain > best.gain) best = candidateAt(grower, place, side);
  }
  if (best.gain <= 0) return false;
  memory.copy(changetype<usize>(bestOf(budAt(grower, node))), changetype<usize>(best), SPLIT_BYTES);
  store<u32>(grower.open + (grower.openCount++ << 2), node);
  return true;
}

function takeBestOpen(grower: Grower): u32 {
  const last = grower.open + (--grower.openCount << 2);
  let chosen = last;
  let most = bestOf(budAt(grower, load<u32>(last))).gain;
  for (let at = grower.open; at < last; at += 4) {
    const gain = bestOf(budAt(grower, load<u32>(at))).gain;
    if (gain <= most) continue;
    most = gain;
    chosen = at;
  }
  const node = load<u32>(chosen);
  store<u32>(chosen, load<u32>(last));
  return node;
}

/** Keeps the entries' order and has no branch: each is written to both sides, and only one side moves on. */
function partition(grower: Grower, bud: Bud, bins: usize, rightBins: usize): usize {
  const end = bud.end;
  let left = bud.start;
  let right = grower.spare;
  for (let at = bud.start; at < end; at += ENTRY_BYTES) {
    const entry = v128.load(at);
    const step = usize(holds(rightBins, load<u8>(bins + changetype<Entry>(at).row))) << 4;
    v128.store(left, entry);
    v128.store(right, entry);
    left += ENTRY_BYTES - step;
    right += step;
  }
  memory.copy(left, grower.spare, end - left);
  return left;
}

/** A number's split arrives with only its missing bin filled in. */
function spellOutThreshold(split: Split): void {
  const at = changetype<usize>(split);
  const missingRight = u64(load<u8>(at, RIGHT_BINS));
  const missingSeen = u64(load<u8>(at, SEEN_BINS));
  for (let word = 0; word < 4; word++) {
    const leftBits = max(0, split.lastLeft + 1 - 64 * word);
    const right = leftBits < 64 ? ~u64(0) << leftBits : 0;
    store<u64>(at + 8 * word, word ? right : right | missingRight, RIGHT_BINS);
    store<u64>(at + 8 * word, word ? ~u64(0) : ~u64(1) | missingSeen, SEEN_BINS);
  }
}

/** Makes the open split with the highest gain, and returns the node that it divided. */
export function divideBest(grower: Grower): Bud {
  const node = takeBestOpen(grower);
  const bud = budAt(grower, node);
  const split = bestOf(bud);
  const sets = changetype<usize>(split);
  if (split.lastLeft >= 0) spellOutThreshold(split);
  const middle = partition(grower, bud, grower.bins + split.column * grower.stride, sets + RIGHT_BINS);

  // What no row here had (a missing value, some category) will follow the majority.
  const unseenGoRight = i8x16.splat(bud.end - middle > middle - bud.start ? -1 : 0);
  const record = grower.out + 4 + (grower.nodes >> 1) * SPLIT_RECORD;
  for (let half: usize = 0; half < 32; half += 16) {
    const right = v128.bitselect(v128.load(sets + half, RIGHT_BINS), unseenGoRight, v128.load(sets + half, SEEN_BINS));
    v128.store(record + half, right, 12);
  }
  const threshold = u32(split.lastLeft) + (holds(record + 12, 0) << 8);
  store<u32>(record, node);
  store<u32>(record, split.column, 4);
  store<u32>(record, split.lastLeft >= 0 ? threshold : THRESHOLD_TESTS, 8);

  addBud(grower, split.leftGradient, split.leftHessian, bud.start, middle, bud.depth + 1);
  addBud(grower, bud.gradient - split.leftGradient, bud.hessian - split.leftHessian, middle, bud.end, bud.depth + 1);
  return bud;
}

export function isFull(grower: Grower): bool {
  return grower.nodes >= 2 * grower.mostLeaves - 1;
}

/** The newest node with fewer entries, or the root while it is alone. */
export function smallerChild(grower: Grower): u32 {
  if (grower.nodes === 1) return 0;
  const left = budAt(grower, grower.nodes - 2);
  const right = budAt(grower, grower.nodes - 1);
  return grower.nodes - (left.end - left.start <= right.end - right.start ? 2 : 1);
}

export function siblingOf(node: u32): u32 {
  return node & 1 ? node + 1 : node - 1;
}

/** The larger child takes over its parent's histograms, and the smaller one gets the next free ones. */
export function handDownHistograms(grower: Grower, parent: Bud): void {
  const smaller = smallerChild(grower);
  budAt(grower, siblingOf(smaller)).histograms = parent.histograms;
  budAt(grower, smaller).histograms += (grower.nodes >> 1) * grower.searched * HISTOGRAM_BYTES;
}

/** Writes each node's value and the weight of its rows. */
export function finish(grower: Grower): void {
  const records = grower.out + 4 + grower.mostLeaves * SPLIT_RECORD;
  store<u32>(grower.out, grower.nodes >> 1);
  memory.fill(records, 0, grower.nodes * NODE_RECORD);
  for (let node = i32(grower.nodes) - 1; node >= 0; node--) {
    const bud = budAt(grower, node);
    const record = records + node * NODE_RECORD;
    store<f32>(record, f32(0 - bud.gradient / (bud.hessian + grower.l2)));
    if (load<f32>(record, 4) === 0) store<f32>(record, weightOf(bud), 4);
    if (node === 0) break;
    const parent = records + load<u32>(grower.out + 4 + ((node - 1) >> 1) * SPLIT_RECORD) * NODE_RECORD;
    store<f32>(parent, load<f32>(parent, 4) + load<f32>(record, 4), 4);
  }
}

function weightOf(bud: Bud): f32 {
  let weight: f64 = 0;
  for (let entry = bud.start; entry < bud.end; entry += ENTRY_BYTES) weight += changetype<Entry>(entry).weight;
  return max(f32(weight), f32.MIN_NORMAL_VALUE);
}
