import * as z from 'zod';
import type { Workspace } from '../../compute/workspace.js';
import { isolationForestScorer } from '../isolation-forest/score.js';
import { fillBases, triangleSize } from '../linear-algebra/gaussians.js';
import { defineScorer, float32Array, modelFields, type Plan } from '../scorer.js';
import { isolationView, PROTOTYPES_A_SET, prototypesView, relationsView, type View } from './views.js';
import { yardstickSchema } from './yardstick.js';

/** The product of this many squared distances cannot overflow. */
const MOST_GAUSSIANS = 7;

const schema = z
  .object({
    ...modelFields('ensemble'),
    /** The trimmed Gaussians, back to back. */
    means: float32Array,
    whiteners: float32Array,
    /** Sets of sixteen. */
    prototypes: float32Array,
    /** How many of them are copies of training rows. */
    rowsHeld: z.int().min(0),
    forest: isolationForestScorer.schema,
    /** For relations, prototypes and isolation. Each spread is divided by its view's weight. */
    yardsticks: z.array(yardstickSchema).length(3),
  })
  .refine(({ cols, means, whiteners, prototypes, forest }) => {
    const [gaussians, sets] = [means.length / cols, prototypes.length / (PROTOTYPES_A_SET * cols)];
    const areWhole = [gaussians, sets].every((count) => Number.isInteger(count) && count > 0);
    return (
      areWhole &&
      gaussians <= MOST_GAUSSIANS &&
      whiteners.length === gaussians * triangleSize(cols) &&
      forest.cols === cols
    );
  });

export type Ensemble = Readonly<z.output<typeof schema>>;

export function viewsOf(model: Omit<Ensemble, 'yardsticks'>, space: Workspace): View[] {
  return [
    relationsView(space, model),
    prototypesView(space, model.prototypes, model.cols),
    isolationView(space, model.forest),
  ];
}

function sumOf(views: readonly View[], { yardsticks }: Ensemble, space: Workspace): Plan {
  return function* (x, rows, out) {
    const scores = space.reserve(Float64Array, rows);
    out.fill(0, 0, rows);
    for (const [place, { centre, spread }] of yardsticks.entries()) {
      yield* views[place].score(x, rows, scores);
      for (let row = 0; row < rows; row++) out[row] += (scores[row] - centre) / spread;
    }
  };
}

export const ensembleScorer = defineScorer<Ensemble>({
  kind: 'ensemble',
  schema,
  score: (model, space) => sumOf(viewsOf(model, space), model, space),
  explain(model, space) {
    const views = viewsOf(model, space);
    const score = sumOf(views, model, space);
    return function* (x, rows, out) {
      const scores = space.reserve(Float64Array, rows);
      yield* score(x, rows, scores);
      out.fill(0);
      for (const [place, { spread }] of model.yardsticks.entries()) {
        yield* views[place].contribute(x, rows, 1 / spread, out);
      }
      fillBases(out, scores, model.cols);
    };
  },
  rowsHeld: ({ rowsHeld }) => rowsHeld,
});
