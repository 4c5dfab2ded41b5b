import * as z from 'zod';
import { kernels } from '../../../built/kernels/algebra.js';
import type { Workspace } from '../../compute/workspace.js';
import { loadLines, panelSlices, reservePanels } from '../linear-algebra/panels.js';
import { defineScorer, float32Array, modelFields, type Plan } from '../scorer.js';

const schema = z
  .object({
    ...modelFields('pca'),
    components: z.int().min(0),
    mean: float32Array,
    /** One unit vector for each component. */
    axes: float32Array,
    /** The share of the variance that the components hold. */
    explained: z.number(),
  })
  .refine(
    ({ cols, components, mean, axes }) =>
      components < cols && mean.length === cols && axes.length === components * cols,
  );

export type PcaModel = Readonly<z.output<typeof schema>>;

function residuals({ cols, components, mean, axes }: PcaModel, space: Workspace, byColumn: boolean): Plan {
  const onto = loadLines(space, components, cols, (axis, col) => axes[axis * cols + col]);
  const back = loadLines(space, cols, components, (col, axis) => axes[axis * cols + col]);
  const model = [cols, space.copy(mean), onto, back, components, Number(byColumn), reservePanels(space, cols)] as const;
  return (x, rows, out) => [
    space.step(kernels, 'residualRows', panelSlices(rows, 2 * components * cols), x, ...model, out),
  ];
}

export const pcaScorer = defineScorer<PcaModel>({
  kind: 'pca',
  schema,
  score: (model, space) => residuals(model, space, false),
  explain: (model, space) => residuals(model, space, true),
  facts: ({ components, explained }) => ({ components, explained }),
});
