import * as z from 'zod';
import { kernels, structs } from '../../../built/kernels/growing.js';
import { parallel } from '../../compute/parallel.js';
import { runHere, type Workspace } from '../../compute/workspace.js';
import { breathe, type Run } from '../../core/run.js';
import { paddedToFour } from '../linear-algebra/panels.js';
import type { BinnedRows } from './binning.js';
import { type Binning, FIRST_CATEGORY_TEST, SET_BYTES, type Tree } from './ensemble.js';

/** The scratch space in which one thread searches a column. */
export const SEARCH_BYTES = 8192;
/** As in the kernel. */
const HISTOGRAM_BYTES = 4416;
const SPLIT_WORDS = 11;
const BLOCK_ROWS = 64;
/** Rows times columns below which a search is over before a second thread could help. */
const LEAST_SHARED_WORK = 10_000;

export const depthOption = z.int().min(1).max(1000).describe('Most splits between the root and a leaf');
export const minLeafOption = z.int().min(1).describe('Fewest rows in a leaf');

export interface Growth {
  readonly leaves: number;
  readonly depth: number;
  readonly l2: number;
  /** The least sum of hessians in a leaf. */
  readonly minLeafWeight: number;
  /** Hessian added to each category when they are ranked, which draws rare ones to the middle. */
  readonly categorySmoothing: number;
  /** Gain taken off for each category past two, since sorting even pure noise by its effect yields some. */
  readonly categoryPenalty: number;
  /** How many columns, drawn at random, a search looks at. */
  readonly searched: number;
  readonly randomCuts?: boolean;
}

export interface Grower {
  readonly growth: Growth;
  readonly space: Workspace;
  /** The `Grower` of assembly/growing. */
  readonly state: Uint8Array;
  /** For each row, its gradient and its hessian. */
  readonly slopes: Float32Array;
}

/** Room to grow trees on up to `drawn` of `rows` rows, keeping `histograms` of one column each: by default, every leaf's. */
export function createGrower(
  growth: Growth,
  { categories, cuts }: Binning,
  { rows, drawn = rows, histograms }: { rows: number; drawn?: number; histograms?: number },
  space: Workspace,
): Grower {
  const { leaves, depth, l2, minLeafWeight, categorySmoothing, categoryPenalty, searched, randomCuts = false } = growth;
  const cols = categories.length;
  const slopes = space.reserve(Float32Array, 2 * rows);
  const blocks = Math.ceil(rows / BLOCK_ROWS) + 1;
  const state = space.struct(structs.Grower, {
    l2,
    minLeafWeight,
    categorySmoothing,
    categoryPenalty,
    searched,
    mostLeaves: leaves,
    mostDepth: depth,
    cols,
    randomCuts: Number(randomCuts),
    levels: space.copy(Int32Array.from(categories)),
    columns: space.reserve(Int32Array, cols),
    lastBins: space.copy(Uint8Array.from(categories, (levels, col) => levels || cuts[col].length + 1)),
    slopes,
    drawn: space.reserve(Uint8Array, rows),
    blocks: space.reserve(Uint8Array, structs.Block.bytes * (drawn + 1)),
    spare: space.reserve(Uint8Array, structs.Block.bytes * blocks),
    listed: space.reserve(Int32Array, drawn + 4),
    buds: space.reserve(Uint8Array, 2 * leaves * 192),
    open: space.reserve(Int32Array, leaves),
    candidates: space.reserve(Uint8Array, 2 * cols * 128),
    histograms: space.reserve(Uint8Array, HISTOGRAM_BYTES * (histograms ?? leaves * paddedToFour(searched))),
  });
  return { growth, space, state, slopes };
}

/** The words that a kernel needs to write one tree. */
export function treeWords(leaves: number): number {
  return 1 + leaves * (SPLIT_WORDS + 4);
}

/** Copies out a tree that a kernel wrote, with its values multiplied by `scale`. */
export function readTree(words: Int32Array, leaves: number, scale: number): Tree {
  const splits = words[0];
  const [parents, columns, tests] = [0, 1, 2].map(() => new Int32Array(splits));
  const setWords: number[] = [];
  for (let split = 0, at = 1; split < splits; split++, at += SPLIT_WORDS) {
    parents[split] = words[at];
    columns[split] = words[at + 1];
    tests[split] = words[at + 2];
    if (tests[split] < FIRST_CATEGORY_TEST) continue;
    tests[split] += (4 * setWords.length) / SET_BYTES;
    setWords.push(...words.subarray(at + 3, at + SPLIT_WORDS));
  }
  const nodes = new Float32Array(words.buffer, words.byteOffset + 4 * (1 + leaves * SPLIT_WORDS), 4 * splits + 2);
  const [values, covers] = [0, 1].map(() => new Float32Array(2 * splits + 1));
  for (let node = 0; node < values.length; node++) {
    values[node] = nodes[2 * node] * scale;
    covers[node] = nodes[2 * node + 1];
  }
  return { parents, columns, tests, sets: new Uint8Array(Int32Array.from(setWords).buffer), values, covers };
}

/** Grows one tree from the grower's slopes, on a random `rowShare` of the rows, with the threads sharing its columns. */
export async function growTree(
  { growth, space, state }: Grower,
  { bins, stride, rows, ...binned }: BinnedRows,
  { rowShare, seed, scale }: { rowShare: number; seed: number; scale: number },
  run: Run,
): Promise<Tree> {
  const free = space.mark();
  const out = space.reserve(Int32Array, treeWords(growth.leaves));
  const scratch = space.reserve(Uint8Array, space.threads * SEARCH_BYTES);
  // Columns are searched apart, so here the slices may follow the number of threads.
  const columns = { count: growth.searched, grain: growth.searched > 4 * space.threads ? 8 : 4 };
  const search = space.step(kernels, 'searchChildren', columns, state, scratch);
  const weights = binned.isUnweighted ? 0 : binned.weights.byteOffset;
  const { extendTree } = space.kernels(kernels);
  space.call(kernels, 'startTree', state, bins, stride, weights, rows, rowShare, seed, out);
  for (let listed = rows; listed >= 0; listed = extendTree(state.byteOffset, weights)) {
    // Scanning a column's bins costs about as much as 500 rows do.
    if ((listed + 500) * growth.searched < LEAST_SHARED_WORK) runHere(search);
    else await parallel(search, run);
  }
  await breathe(run);
  const tree = readTree(out, growth.leaves, scale);
  free();
  return tree;
}

/** How a tree whose leaves hold shares of fraud is grown. With weights, the lightest row counts as one row. */
export function plainGrowth(
  { depth, leaves, minLeaf }: { depth: number; leaves: number; minLeaf: number },
  { rows, weights }: BinnedRows,
  searched: number,
): Growth {
  const lightest = weights.reduce((least, weight) => Math.min(least, weight));
  return {
    leaves: Math.min(leaves, 2 ** depth, rows),
    depth,
    l2: 0,
    minLeafWeight: (minLeaf - 0.001) * lightest,
    categorySmoothing: 0,
    categoryPenalty: 0,
    searched,
  };
}
