import { extent, range } from '../core/arrays.js';
import { Random } from '../core/random.js';
import type { Truth } from './outcomes.js';

// A Bayesian bootstrap by payer: a resample gives each payer a random weight, which all of its rows share. The weights
// depend on the truth alone, so two models' figures in the same resample are a pair, and can be subtracted.

const RESAMPLES = 400;
/** More payers than this are dealt into blocks, which are as independent as they are. A resample then costs the same at any size. */
export const BLOCKS = 200;

export interface Resamples {
  /** Each row's payer, as a number below `payers`. */
  readonly payerOf: ArrayLike<number>;
  readonly payers: number;
  readonly blockOfPayer: Int32Array;
  /** For each block, its weight in each resample. */
  readonly weights: readonly Float64Array[];
  /** For each resample, the factor that makes its weights average 1. */
  readonly scales: Float64Array;
  /** For each resample, the weight of one more payer, whom the rows happened not to include. */
  readonly unseenWeights: Float64Array;
}

/** Several intervals are asked of one truth. */
const known = new WeakMap<Truth, Resamples>();

export function resamplesOf(truth: Truth): Resamples {
  const resamples = known.get(truth) ?? resample(truth);
  known.set(truth, resamples);
  return resamples;
}

function resample({ y, groups }: Truth): Resamples {
  const random = new Random(0);
  const payerOf = groups ?? range(y.length);
  const payers = Math.max(0, extent(payerOf)[1] + 1);
  const blockOfPayer = new Int32Array(payers).fill(-1);
  let dealt = 0;
  // Payers with frauds go first, so that a few of them never share a block.
  for (const label of [1, 0]) {
    for (let row = 0; row < y.length; row++) {
      if (y[row] !== label || blockOfPayer[payerOf[row]] >= 0) continue;
      blockOfPayer[payerOf[row]] = dealt < BLOCKS ? dealt++ : random.below(BLOCKS);
    }
  }
  const [unseenWeights, ...weights] = exponentials();
  const totals = sumsOf(weights, new Float64Array(dealt).fill(1));
  return { payerOf, payers, blockOfPayer, weights, scales: totals.map((total) => dealt / total || 0), unseenWeights };
}

let drawn: Float64Array[] | undefined;

/** The same for every truth, and so drawn once. */
function exponentials(): Float64Array[] {
  const random = new Random(1);
  drawn ??= Array.from({ length: BLOCKS + 1 }, () =>
    new Float64Array(RESAMPLES).map(() => -Math.log(1 - random.next())),
  );
  return drawn;
}

function sumsOf(weights: readonly Float64Array[], ofBlocks: Float64Array): Float64Array {
  const sums = new Float64Array(RESAMPLES);
  for (let block = 0; block < ofBlocks.length; block++) {
    const value = ofBlocks[block];
    const own = weights[block];
    if (value !== 0) for (let at = 0; at < RESAMPLES; at++) sums[at] += value * own[at];
  }
  return sums;
}

/** In each resample, the sum of one value for each block. */
export function weightedSums({ weights, scales }: Resamples, ofBlocks: Float64Array): Float64Array {
  const sums = sumsOf(weights, ofBlocks);
  for (let at = 0; at < RESAMPLES; at++) sums[at] *= scales[at];
  return sums;
}

/** Adds up a value over each payer's rows, and over each block's. */
export function totalsOf(
  { payerOf, payers, blockOfPayer }: Resamples,
  valueAt: (row: number) => number,
): { ofPayers: Float64Array; ofBlocks: Float64Array } {
  const [ofPayers, ofBlocks] = [new Float64Array(payers), new Float64Array(BLOCKS)];
  for (let row = 0; row < payerOf.length; row++) {
    const value = valueAt(row);
    ofPayers[payerOf[row]] += value;
    ofBlocks[blockOfPayer[payerOf[row]]] += value;
  }
  return { ofPayers, ofBlocks };
}
