import * as z from 'zod';
import { withWorkspace } from '../../compute/parallel.js';
import { indexesWhere } from '../../core/arrays.js';
import { takeRows } from '../../core/matrix.js';
import { quantiles } from '../../core/quantiles.js';
import { Random } from '../../core/random.js';
import { requireFinite } from '../checks.js';
import { isolationForest } from '../isolation-forest/fit.js';
import { spread } from '../linear-algebra/moments.js';
import { defineMethod } from '../method.js';
import { fitPrototypes } from './prototypes.js';
import { fitRelations } from './relations.js';
import { rankRemoteness } from './remoteness.js';
import { chanceRidges } from './ridges.js';
import { type Ensemble, viewsOf } from './score.js';
import { scoresOf } from './scores.js';
import { fitYardstick, type Yardstick } from './yardstick.js';

/** Relations, prototypes and isolation. The forest is the noisiest of the three. */
const WEIGHTS = [1, 2, 0.5];
const BULK_SHARE = 0.9;

export const ensemble = defineMethod({
  kind: 'ensemble',
  summary: 'Rows that break the usual relations, lie far from usual rows or are easily set apart',
  needsLabels: false,
  options: z.strictObject({
    sampleSize: z.int().min(2).default(20_000).describe('Most rows to learn from'),
  }),
  fit: ({ x }, { sampleSize }, context) =>
    withWorkspace(async (space): Promise<Ensemble> => {
      requireFinite(space, x);
      const random = new Random(context.seed);
      const picked = takeRows(x, random.sample(x.rows, sampleSize));
      const sample = { ...picked, values: space.copy(picked.values) };
      const whole = await spread(space, sample, {}, context);
      const ridges = chanceRidges(sample, whole.covariance);
      const covariance = whole.covariance.map((value, at) => value + (at % (x.cols + 1) ? 0 : ridges[at % x.cols]));
      const remoteness = await rankRemoteness(space, sample, { ...whole, covariance }, random, context);
      const [limit] = quantiles(remoteness, [BULK_SHARE]);
      const bulk = takeRows(
        sample,
        indexesWhere(sample.rows, (row) => remoteness[row] <= limit),
      );
      const members = {
        kind: 'ensemble' as const,
        ...(await fitRelations(space, sample, { covariance: whole.covariance, ridges, remoteness }, context)),
        ...(await fitPrototypes(space, bulk, random, context)),
        forest: await isolationForest.fit({ x: picked }, isolationForest.options.parse({}), context),
      };
      const yardsticks: Yardstick[] = [];
      for (const [place, view] of viewsOf(members, space).entries()) {
        const own = fitYardstick(await scoresOf(view, space, sample, context));
        yardsticks.push({ centre: own.centre, spread: own.spread / WEIGHTS[place] });
      }
      return { ...members, yardsticks };
    }),
});
