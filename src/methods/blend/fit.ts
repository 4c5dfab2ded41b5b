import * as z from 'zod';
import { withWorkspace } from '../../compute/parallel.js';
import { sum } from '../../core/arrays.js';
import { Random } from '../../core/random.js';
import { boostingOptions } from '../boosting/boost.js';
import { fittedShift } from '../log-odds.js';
import { defineMethod } from '../method.js';
import { binRows, chooseBinning } from '../trees/binning.js';
import { sampleByClass } from '../trees/classes.js';
import { withoutUnusedCuts } from '../trees/ensemble.js';
import { type BlendMember, fitBooster, fitForest, fitRegression, mixed, scoresOf, takeBinned } from './members.js';
import type { Blend } from './score.js';
import { earnedShares } from './shares.js';

const { shape } = boostingOptions;

/** The best cuts find sharp edges, and random ones draw smooth slopes. */
const BOOSTERS = [
  { randomCuts: false, share: 1 / 3 },
  { randomCuts: true, share: 2 / 3 },
];

const shareOption = (text: string) =>
  z.number().min(0).max(1).optional().describe(`${text}; by default, what it earns on held-out training rows`);

export const blend = defineMethod({
  kind: 'blend',
  summary: 'Two boosters, a forest and a linear model, averaged: the default with labels',
  needsLabels: true,
  options: z.strictObject({
    trees: z.int().min(1).max(10_000).default(120).describe('Trees in each booster. The forest has half as many'),
    learningRate: shape.learningRate.unwrap().default(0.075).describe('Share of each tree that is added'),
    leaves: shape.leaves,
    sampleSize: shape.sampleSize,
    fraudsPerPayer: z
      .number()
      .min(1)
      .max(100)
      .default(1)
      .describe('Frauds that come together, and so count as one piece of evidence. The default method measures it'),
    linearShare: shareOption('Share of the linear model'),
    forestShare: shareOption("The forest's share of the rest"),
  }),
  settled: ({ linearShare, forestShare }: Blend) => ({ linearShare, forestShare }),
  async fit(
    data,
    { linearShare: givenLinear, forestShare: givenForest, fraudsPerPayer, ...boosting },
    context,
  ): Promise<Blend> {
    const binning = await chooseBinning(data, context);
    return withWorkspace(async (space) => {
      const inputs = { binning, fraudsPerPayer, space, context };
      const training = await binRows(data, binning, space, context);
      const sample = await takeBinned(training, sampleByClass(training.y, new Random(context.seed, 2)), inputs);
      const frauds = sum(training.y);
      const earned =
        givenLinear === undefined || givenForest === undefined
          ? await earnedShares(sample, Math.min(frauds, training.rows - frauds), boosting, inputs)
          : { linearShare: givenLinear, forestShare: givenForest };
      const [linearShare, forestShare] = [givenLinear ?? earned.linearShare, givenForest ?? earned.forestShare];

      const parts: [number, BlendMember][] = [];
      for (const [index, { randomCuts, share }] of BOOSTERS.entries()) {
        const own = { ...inputs, context: { ...context, seed: context.seed + index } };
        const booster = await fitBooster(training, { ...boosting, randomCuts }, own);
        parts.push([(1 - linearShare) * (1 - forestShare) * share, booster]);
      }
      if (forestShare > 0) {
        const [, booster] = parts[parts.length - 1];
        const forest = await fitForest(training, Math.ceil(boosting.trees / 2), booster, inputs);
        parts.push([(1 - linearShare) * forestShare, forest]);
      }
      if (linearShare > 0) parts.push([linearShare, await fitRegression(sample, inputs)]);
      const whole = mixed(parts);
      const base = whole.base + fittedShift(await scoresOf(whole, sample, inputs), sample);
      const shares = { linearShare, forestShare };
      return withoutUnusedCuts({ kind: 'blend', cols: data.x.cols, ...binning, ...whole, base, ...shares });
    });
  },
});
