import * as z from 'zod';
import { withWorkspace } from '../../compute/parallel.js';
import { boost, boostingOptions } from '../boosting/boost.js';
import { defineMethod } from '../method.js';
import { binRows, chooseBinning } from '../trees/binning.js';
import { type Tree, withoutUnusedCuts } from '../trees/ensemble.js';
import { fitLinearPart } from './linear-part.js';
import type { Blend } from './score.js';

const { shape } = boostingOptions;

/** Averaging steadies the boosters, so each needs less restraint than it would alone. */
const BOOSTERS = { l2: 1, minLeafWeight: 0.5, columnShare: 0.7, categoryPenalty: 0.4 };
/** For each booster. The best cuts find sharp edges, and random ones draw smooth slopes. */
const RANDOM_CUTS = [false, true, true];

export const blend = defineMethod({
  kind: 'blend',
  summary: 'Three boosters and a linear model, averaged: the default with labels',
  needsLabels: true,
  options: z.strictObject({
    trees: z.int().min(1).max(10_000).default(120).describe('Trees in each of the three boosters'),
    learningRate: shape.learningRate.unwrap().default(0.075).describe('Share of each tree that is added'),
    leaves: shape.leaves,
    sampleSize: shape.sampleSize,
    linearShare: z
      .number()
      .min(0)
      .max(1)
      .optional()
      .describe('Share of the linear model; by default, what it earns on held-out training rows'),
  }),
  async fit(data, { linearShare, ...options }, context): Promise<Blend> {
    const binning = await chooseBinning(data, context);
    const settings = boostingOptions.parse({ ...BOOSTERS, ...options });
    return withWorkspace(async (space) => {
      const training = await binRows(data, binning, space, context);
      const linear = await fitLinearPart({ training, binning, space, context }, linearShare, settings);
      const share = linear?.share ?? 0;
      const trees: Tree[] = [];
      let base = share * (linear?.base ?? 0);
      for (const [index, randomCuts] of RANDOM_CUTS.entries()) {
        const own = { ...context, seed: context.seed + index };
        const booster = await boost({ ...binning, training }, { ...settings, randomCuts }, space, own);
        const weight = (1 - share) / RANDOM_CUTS.length;
        base += weight * booster.base;
        for (const tree of booster.trees) trees.push({ ...tree, values: tree.values.map((value) => weight * value) });
      }
      const effects = linear && { effects: linear.effects.map((own) => own.map((effect) => share * effect)) };
      return withoutUnusedCuts({
        kind: 'blend',
        cols: data.x.cols,
        ...binning,
        base,
        trees,
        linearShare: share,
        ...effects,
      });
    });
  },
});
