// Rows lie by cluster in panels of eight, column by column, with a last line that is 1 for a row and 0 for padding.
// A block is up to 256 rows of one cluster. One block, the band, meets itself and every later block, and each distance
// is credited to both its rows. So each pair is measured once, in memory that does not grow with the clusters.
const PANEL_ROWS = 8;
const LINE: usize = PANEL_ROWS * 4;
const BLOCK_ROWS = 256;

@unmanaged
class Block {
  /** Its first slot, counting padding. */
  start: i32;
  rows: i32;
  cluster: i32;
  clusterRows: i32;
  endsCluster: i32;
}

/** What a row has gathered so far. */
@unmanaged
class Tally {
  /** Distances to the cluster that it is now meeting. */
  running: f64;
  ownMean: f64;
  nearestMean: f64;
}

function blockAt(blocks: usize, index: i32): Block {
  return changetype<Block>(blocks + usize(index) * offsetof<Block>());
}

function tallyAt(tallies: usize, slot: i32): Tally {
  return changetype<Tally>(tallies + usize(slot) * offsetof<Tally>());
}

function addSquare(sum: v128, a: v128, b: v128): v128 {
  const gap = f32x4.sub(a, b);
  return f32x4.add(sum, f32x4.mul(gap, gap));
}

function credit(lowSquares: v128, highSquares: v128, flag: usize, flags: usize, rowSum: usize, panelSums: usize): void {
  const isRow = v128.load32_splat(flag);
  const low = f32x4.mul(f32x4.sqrt(lowSquares), f32x4.mul(isRow, v128.load(flags)));
  const high = f32x4.mul(f32x4.sqrt(highSquares), f32x4.mul(isRow, v128.load(flags, 16)));
  v128.store(rowSum, f32x4.add(v128.load(rowSum), f32x4.add(low, high)));
  v128.store(panelSums, f32x4.add(v128.load(panelSums), low));
  v128.store(panelSums, f32x4.add(v128.load(panelSums, 16), high), 16);
}

/** Four rows against eight. Gaps are squared as they are, since dot products would lose the short distances. */
function meetTile(quad: usize, panel: usize, flags: usize, quadSums: usize, panelSums: usize): void {
  const zero = f32x4.splat(0);
  let aLow = zero;
  let aHigh = zero;
  let bLow = zero;
  let bHigh = zero;
  let cLow = zero;
  let cHigh = zero;
  let dLow = zero;
  let dHigh = zero;
  for (let at: usize = 0; at < flags; at += LINE) {
    const low = v128.load(panel + at);
    const high = v128.load(panel + at, 16);
    let own = v128.load32_splat(quad + at);
    aLow = addSquare(aLow, own, low);
    aHigh = addSquare(aHigh, own, high);
    own = v128.load32_splat(quad + at, 4);
    bLow = addSquare(bLow, own, low);
    bHigh = addSquare(bHigh, own, high);
    own = v128.load32_splat(quad + at, 8);
    cLow = addSquare(cLow, own, low);
    cHigh = addSquare(cHigh, own, high);
    own = v128.load32_splat(quad + at, 12);
    dLow = addSquare(dLow, own, low);
    dHigh = addSquare(dHigh, own, high);
  }
  inline.always(credit(aLow, aHigh, quad + flags, panel + flags, quadSums, panelSums));
  inline.always(credit(bLow, bHigh, quad + flags + 4, panel + flags, quadSums + 16, panelSums));
  inline.always(credit(cLow, cHigh, quad + flags + 8, panel + flags, quadSums + 32, panelSums));
  inline.always(credit(dLow, dHigh, quad + flags + 12, panel + flags, quadSums + 48, panelSums));
}

/** Writes the band's sums for each block to `bandSums`, and adds the band to the tallies of the later blocks' rows. */
export function meetBand(
  from: i32,
  to: i32,
  thread: i32,
  panels: usize,
  cols: i32,
  blocks: usize,
  bandIndex: i32,
  scratch: usize,
  bandSums: usize,
  tallies: usize,
): void {
  const band = blockAt(blocks, bandIndex);
  const flags = usize(cols) * LINE;
  const rowBytes = usize(cols + 1) * 4;
  const quadSums = scratch + usize(thread) * (16 + BLOCK_ROWS) * 4;
  const blockSums = quadSums + 64;
  for (let later = from; later < to; later++) {
    const block = blockAt(blocks, bandIndex + later);
    memory.fill(blockSums, 0, (usize(block.rows + PANEL_ROWS - 1) / PANEL_ROWS) * LINE);
    for (let first = 0; first < band.rows; first += 4) {
      const quad = panels + usize(band.start + (first & -PANEL_ROWS)) * rowBytes + usize(first % PANEL_ROWS) * 4;
      for (let at: usize = 0; at < 64; at += 16) v128.store(quadSums + at, f32x4.splat(0));
      for (let row = 0; row < block.rows; row += PANEL_ROWS) {
        meetTile(quad, panels + usize(block.start + row) * rowBytes, flags, quadSums, blockSums + usize(row) * 4);
      }
      for (let row = first; row < min(first + 4, band.rows); row++) {
        const lanes = quadSums + usize(row - first) * 16;
        const sum = load<f32>(lanes) + load<f32>(lanes, 4) + (load<f32>(lanes, 8) + load<f32>(lanes, 12));
        store<f32>(bandSums + usize(later * band.rows + row) * 4, sum);
      }
    }
    if (later === 0) continue;
    for (let row = 0; row < block.rows; row++) {
      add(tallyAt(tallies, block.start + row), load<f32>(blockSums + usize(row) * 4), block, band);
    }
  }
}

/** Completes the tallies of the band's own rows, block by block in order. */
export function closeBand(blocks: usize, bandIndex: i32, count: i32, bandSums: usize, tallies: usize): void {
  const band = blockAt(blocks, bandIndex);
  for (let later = 0; later < count; later++) {
    const block = blockAt(blocks, bandIndex + later);
    for (let row = 0; row < band.rows; row++) {
      add(tallyAt(tallies, band.start + row), load<f32>(bandSums + usize(later * band.rows + row) * 4), band, block);
    }
  }
}

function add(tally: Tally, sum: f32, own: Block, met: Block): void {
  tally.running += f64(sum);
  if (!met.endsCluster) return;
  if (met.cluster === own.cluster) tally.ownMean = tally.running / f64(met.clusterRows - 1);
  else tally.nearestMean = min(tally.nearestMean, tally.running / f64(met.clusterRows));
  tally.running = 0;
}
