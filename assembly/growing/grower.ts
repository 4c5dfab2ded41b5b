/**
 * A histogram holds the sums of gradients and of hessians in each of 256 bins, and five spare cache lines: a processor
 * confuses addresses that are 4,096 apart, as the same bin of several columns would be.
 */
export const HISTOGRAM_BYTES: usize = 4416;
/** The scratch space in which one thread searches a column. */
export const SEARCH_BYTES: usize = 8192;

/** A way to divide a node. 128 bytes: these fields, then the two sets of bins at RIGHT_BINS and SEEN_BINS. */
@unmanaged
export class Split {
  gain: f64;
  leftGradient: f64;
  leftHessian: f64;
  column: u32;
  /** For a number, the last bin that goes left. -1 for a category. */
  lastLeft: i32;
}
export const RIGHT_BINS: usize = 64;
export const SEEN_BINS: usize = 96;
export const SPLIT_BYTES: usize = 128;

/** A node while the tree grows. 192 bytes: these fields, then its best split. */
@unmanaged
export class Bud {
  gradient: f64;
  hessian: f64;
  weight: f64;
  rows: u32;
  /** Where its blocks start and end. There is room for as many as it has rows. */
  start: usize;
  end: usize;
  histograms: usize;
  depth: i32;
}
const BUD_BYTES: usize = 192;

/** The settings that `createGrower` writes, and then the state of the tree being grown. */
@unmanaged
export class Grower {
  l2: f64;
  minLeafWeight: f64;
  categorySmoothing: f64;
  categoryPenalty: f64;
  mostLeaves: u32;
  mostDepth: i32;
  cols: u32;
  /** How many columns, from the start of `columns`, a search looks at. */
  searched: u32;
  /** Whether a search tries one random threshold of a column, and not all of them. */
  randomCuts: u32;
  levels: usize;
  /** For each column, its highest bin. */
  lastBins: usize;
  columns: usize;
  /** For each row, its gradient and its hessian, as float32. */
  slopes: usize;
  /** A byte for each row: how often it was drawn for the next tree. */
  drawn: usize;
  blocks: usize;
  spare: usize;
  /** The rows of the node that was listed last. */
  listed: usize;
  buds: usize;
  /** The buds that have a split worth making. */
  open: usize;
  /** Each searched column's best split, for each of two nodes. */
  candidates: usize;
  histograms: usize;

  bins: usize;
  stride: usize;
  /** Where the tree is written: see tree.ts. */
  out: usize;
  seed: u32;
  nodes: u32;
  openCount: u32;
}

/** The room for one node's histograms, which are filled four at a time. */
export function nodeBytes(columns: u32): usize {
  return ((columns + 3) & ~3) * HISTOGRAM_BYTES;
}

export function budAt(grower: Grower, index: u32): Bud {
  return changetype<Bud>(grower.buds + index * BUD_BYTES);
}

export function bestOf(bud: Bud): Split {
  return changetype<Split>(changetype<usize>(bud) + 64);
}

export function candidateAt(grower: Grower, place: u32, side: u32): Split {
  return changetype<Split>(grower.candidates + (2 * place + side) * SPLIT_BYTES);
}

export function columnAt(grower: Grower, place: u32): u32 {
  return load<u32>(grower.columns + (place << 2));
}

export function lastBinAt(grower: Grower, place: u32): u32 {
  return load<u8>(grower.lastBins + columnAt(grower, place));
}

export function slopesOf(slopes: usize, row: usize): v128 {
  return f64x2.promote_low_f32x4(v128.load64_zero(slopes + (row << 3)));
}

export function include(set: usize, bin: u32): void {
  store<u8>(set + (bin >> 3), u32(load<u8>(set + (bin >> 3))) | (1 << (bin & 7)));
}
