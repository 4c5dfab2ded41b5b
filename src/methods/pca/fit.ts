import * as z from 'zod';
import { withWorkspace } from '../../compute/parallel.js';
import { sum } from '../../core/arrays.js';
import { loadMatrix } from '../checks.js';
import { defineMethod } from '../method.js';
import { principalAxes, requireComponents } from './axes.js';
import type { PcaModel } from './score.js';

const USUAL_EXPLAINED = 0.8;

export const pcaMethod = defineMethod({
  kind: 'pca',
  summary: 'Rows that the main components cannot rebuild',
  needsLabels: false,
  options: z.strictObject({
    components: z.int().min(1).optional().describe('Components to keep; by default, enough for 80% of the variance'),
  }),
  async fit({ x }, options, context): Promise<PcaModel> {
    const { cols } = x;
    // Keeping every component would rebuild every row, and leave only rounding to score.
    requireComponents(options.components ?? 0, cols - 1, cols);
    const { mean, axes, ratios } = await withWorkspace((space) =>
      principalAxes(space, { ...x, values: loadMatrix(space, x) }, context),
    );
    const explainedBy = (count: number): number => sum(ratios.subarray(0, count));
    const enough = ratios.findIndex((_, axis) => explainedBy(axis + 1) >= USUAL_EXPLAINED) + 1;
    const components = options.components ?? Math.min(enough, cols - 1);
    return {
      kind: 'pca',
      cols,
      components,
      mean,
      axes: axes.slice(0, components * cols),
      explained: explainedBy(components),
    };
  },
});
