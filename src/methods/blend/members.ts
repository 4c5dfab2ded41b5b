import type { Workspace } from '../../compute/workspace.js';
import { gather, sum } from '../../core/arrays.js';
import { Random } from '../../core/random.js';
import { type BoostingOptions, boost, boostingOptions } from '../boosting/boost.js';
import { addTrees, sampleByError, startScores } from '../boosting/scored-rows.js';
import type { FitContext } from '../method.js';
import { forestOptions, growForest } from '../random-forest/grow.js';
import { type BinnedRows, copyRows, reserveRows } from '../trees/binning.js';
import type { Binning, Tree } from '../trees/ensemble.js';
import { fitAdditive } from './effects.js';

/** Averaging steadies the boosters, so each needs less restraint than it would alone. */
const BOOSTER = { l2: 4, minLeafWeight: 0.5, columnShare: 0.7, categoryPenalty: 0.4 };
/** Larger trees find no more fraud here, and take longer to score and to explain. */
const FOREST = { leaves: 32, minLeaf: 3, columnShare: 0.35 };
/** The inverse of the penalty on its terms. */
const REGRESSION_C = 0.2;
/** Beside the frauds. */
const FOREST_ROWS = 8000;
/** The log-odds between a forest's votes of none and all. Unlike a logarithm, a line keeps the blend a sum of trees. */
const FOREST_SPAN = 20;

/** What every member of one blend is fitted with. */
export interface MemberInputs {
  readonly binning: Binning;
  /** A leaf, or a term of the regression, needs so many times the evidence. */
  readonly fraudsPerPayer: number;
  readonly space: Workspace;
  readonly context: FitContext;
}

/** A score in log-odds: `base`, plus a leaf of each tree, plus for each column the effect of the row's bin. */
export interface BlendMember {
  readonly base: number;
  readonly trees: readonly Tree[];
  readonly effects?: readonly Float32Array[];
}

export function fitBooster(
  training: BinnedRows,
  options: Partial<BoostingOptions>,
  { binning, fraudsPerPayer, space, context }: MemberInputs,
): Promise<BlendMember> {
  const minLeafWeight = BOOSTER.minLeafWeight * fraudsPerPayer;
  return boost({ training, binning }, boostingOptions.parse({ ...BOOSTER, minLeafWeight, ...options }), space, context);
}

/**
 * On many rows, the forest learns from a sample that favours those which `booster` gets wrong. An even sample would miss
 * the few genuine rows that look like fraud, and leave their leaves pure.
 */
export async function fitForest(
  training: BinnedRows,
  trees: number,
  booster: BlendMember,
  inputs: MemberInputs,
): Promise<BlendMember> {
  const { binning, space, context } = inputs;
  const free = space.mark();
  const rows = FOREST_ROWS + 2 * sum(training.y);
  let sample = training;
  if (rows < training.rows) {
    const all = startScores(training, booster.base, space);
    await addTrees(all, booster.trees, space, context);
    const room = startScores(reserveRows(space, rows, binning.cuts.length), 0, space);
    sample = await sampleByError(all, room, new Random(context.seed, 4), space, context);
  }
  const grown = await growForest(sample, binning, forestOptions.parse({ ...FOREST, trees }), space, context);
  free();
  return mixed([[FOREST_SPAN, { base: 0, trees: grown }]]);
}

export async function fitRegression(training: BinnedRows, inputs: MemberInputs): Promise<BlendMember> {
  const { binning, fraudsPerPayer, context } = inputs;
  return { ...(await fitAdditive(training, binning, REGRESSION_C / fraudsPerPayer, context)), trees: [] };
}

/** The weighted sum of members, of which at most one has effects. */
export function mixed(parts: readonly (readonly [weight: number, member: BlendMember])[]): BlendMember {
  let whole: BlendMember = { base: 0, trees: [] };
  for (const [weight, { base, trees, effects }] of parts) {
    const weighted = (values: Float32Array) => values.map((value) => weight * value);
    whole = {
      ...whole,
      base: whole.base + weight * base,
      trees: [...whole.trees, ...trees.map((tree) => ({ ...tree, values: weighted(tree.values) }))],
      ...(effects && { effects: effects.map(weighted) }),
    };
  }
  return whole;
}

export async function scoresOf(
  member: BlendMember,
  binned: BinnedRows,
  { space, context }: MemberInputs,
): Promise<Float64Array> {
  const free = space.mark();
  const scored = startScores(binned, member.base, space);
  await addTrees(scored, member.trees, space, context);
  const scores = scored.scores.slice();
  free();
  const { rows, bins, stride } = binned;
  for (const [col, own] of member.effects?.entries() ?? []) {
    for (let row = 0; row < rows; row++) scores[row] += own[bins[col * stride + row]];
  }
  return scores;
}

/** A copy of some rows, where each `standsFor` so many of its class. */
export async function takeBinned(
  from: BinnedRows,
  { rows, standsFor }: { rows: Int32Array; standsFor: readonly number[] },
  { binning, space, context }: MemberInputs,
): Promise<BinnedRows> {
  const taken = reserveRows(space, rows.length, binning.cuts.length);
  await copyRows(from, space.copy(rows), taken, space, context);
  taken.weights.set(gather(from.weights, rows).map((weight, at) => weight * standsFor[taken.y[at]]));
  return taken;
}
