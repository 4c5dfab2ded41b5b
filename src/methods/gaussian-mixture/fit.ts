import * as z from 'zod';
import { withWorkspace } from '../../compute/parallel.js';
import type { Workspace } from '../../compute/workspace.js';
import { InputError } from '../../core/errors.js';
import { type Matrix, takeRows } from '../../core/matrix.js';
import { Random } from '../../core/random.js';
import { loadMatrix } from '../checks.js';
import { searchOptions } from '../kmeans/kmeans.js';
import { bestPartition } from '../kmeans/partition.js';
import { paddedRows } from '../linear-algebra/gaussians.js';
import { defineMethod, type FitContext } from '../method.js';
import { type EmOptions, mixtureOfShares, refineMixture } from './em.js';
import type { GaussianMixture } from './score.js';

const COMPONENTS_TRIED = [2, 3, 4, 5, 6, 8, 10];
/** The search for the number of components ends after this many tries in a row that are no better. */
const PATIENCE = 2;
const SEARCH_ROWS = 20_000;

export const gaussianMixture = defineMethod({
  kind: 'gaussian-mixture',
  summary: 'Rows where a blend of Gaussians has little density',
  needsLabels: false,
  options: z.strictObject({
    components: z
      .int()
      .min(1)
      .max(256)
      .optional()
      .describe('Number of Gaussians; by default the best by BIC, up to 10'),
    covariance: z
      .enum(['full', 'diagonal', 'diag'])
      .default('full')
      .transform((name) => (name === 'diag' ? 'diagonal' : name))
      .describe('Whether the columns may move together within a component'),
    maxIterations: z.int().min(1).default(100).describe('Most iterations'),
    tolerance: z.number().min(0).default(1e-3).describe('Change in the mean log density that ends the fit'),
    regularisation: z.number().min(1e-30).default(1e-6).describe('Added to every variance'),
  }),
  fit: ({ x }, { components, ...options }, context) =>
    withWorkspace(async (space) => {
      if (components && components > x.rows) {
        const hint = `Set components to ${x.rows} or less.`;
        throw new InputError(`gaussian-mixture cannot fit ${components} components to ${x.rows} rows.`, hint);
      }
      const loaded = { ...x, values: loadMatrix(space, x) };
      const model = components
        ? await fitComponents(space, loaded, components, options, context)
        : await fitByBic(space, loaded, options, context);
      if (components && model.weights.length < components) {
        context.warn(`Only ${model.weights.length} of the ${components} components had enough rows to be kept.`);
      }
      if (options.tolerance > 0 && model.iterations === options.maxIterations) {
        context.warn(`The mixture had not settled after ${model.iterations} iterations. Raise maxIterations.`);
      }
      return model;
    }),
});

async function fitComponents(space: Workspace, x: Matrix, k: number, options: EmOptions, context: FitContext) {
  const search = { ...searchOptions.parse({ k, restarts: 1 }), seed: context.seed };
  const { centroids, labels } = await bestPartition(space, x, search, { signal: context.signal });
  const free = space.mark();
  const pitch = paddedRows(x.rows);
  const shares = space.zeros(Float32Array, k * pitch);
  for (let row = 0; row < x.rows; row++) shares[labels[row] * pitch + row] = 1;
  const start = await mixtureOfShares(space, x, shares, centroids, options, context);
  free();
  return refineMixture(space, x, start, options, context);
}

async function fitByBic(
  space: Workspace,
  x: Matrix,
  options: EmOptions,
  context: FitContext,
): Promise<GaussianMixture> {
  const picked = takeRows(x, new Random(context.seed).sample(x.rows, SEARCH_ROWS));
  const sample = { ...picked, values: space.copy(picked.values) };
  let best = await fitComponents(space, sample, 1, options, context);
  let misses = 0;
  for (const components of COMPONENTS_TRIED) {
    const tried = await fitComponents(space, sample, components, options, context);
    if (tried.bic < best.bic) [best, misses] = [tried, 0];
    else if (++misses === PATIENCE) break;
  }
  return sample.rows < x.rows ? refineMixture(space, x, best, options, context) : best;
}
