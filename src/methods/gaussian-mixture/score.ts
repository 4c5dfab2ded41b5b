import * as z from 'zod';
import { kernels } from '../../../built/kernels/gaussians.js';
import type { Step, Workspace } from '../../compute/workspace.js';
import { fillBases, loadGaussians, paddedRows, triangleSize } from '../linear-algebra/gaussians.js';
import { defineScorer, float32Array, float64Array, modelFields } from '../scorer.js';

const schema = z
  .object({
    ...modelFields('gaussian-mixture'),
    weights: float64Array,
    means: float32Array,
    /** For each component, the lower triangle that whitens its rows, line after line, or only its diagonal. */
    whiteners: float32Array,
    iterations: z.int(),
    bic: z.number(),
  })
  .refine(
    ({ cols, weights, means, whiteners }) =>
      means.length === weights.length * cols && [cols, triangleSize(cols)].includes(whiteners.length / weights.length),
  );

export type GaussianMixture = Readonly<z.output<typeof schema>>;
export type Mixture = Pick<GaussianMixture, 'cols' | 'weights' | 'means' | 'whiteners'>;

/** Each weighted component's log density at its mean. */
function peaksOf({ cols, weights, whiteners }: Mixture): Float32Array {
  const size = whiteners.length / weights.length;
  return Float32Array.from(weights, (weight, component) => {
    let peak = Math.log(weight) - (cols / 2) * Math.log(2 * Math.PI);
    for (let col = 0; col < cols; col++) {
      peak += Math.log(whiteners[component * size + (size === cols ? col : triangleSize(col) + col)]);
    }
    return peak;
  });
}

export function loadMixture(space: Workspace, mixture: Mixture) {
  const gaussians = loadGaussians(space, mixture);
  const peaks = space.copy(peaksOf(mixture));
  return {
    gaussians,
    reserveShares: (rows: number) => space.reserve(Float32Array, peaks.length * paddedRows(rows)),
    /** Gives each row's negative log density, and each component's share of it, `paddedRows(rows)` a component. */
    steps: (x: Float32Array, rows: number, shares: Float32Array, out: Float64Array): Step[] => [
      gaussians.distances(x, rows, shares),
      space.step(
        kernels,
        'shareRows',
        { count: rows, grain: 2048 },
        shares,
        paddedRows(rows),
        peaks,
        peaks.length,
        out,
      ),
    ],
  };
}

export const gaussianMixtureScorer = defineScorer<GaussianMixture>({
  kind: 'gaussian-mixture',
  schema,
  score(model, space) {
    const { steps, reserveShares } = loadMixture(space, model);
    return (x, rows, out) => steps(x, rows, reserveShares(rows), out);
  },
  explain(model, space) {
    const { gaussians, steps, reserveShares } = loadMixture(space, model);
    return function* (x, rows, out) {
      const shares = reserveShares(rows);
      const scores = space.reserve(Float64Array, rows);
      yield* steps(x, rows, shares, scores);
      // A negative log density is half a squared distance, and a base that no column accounts for.
      for (let at = 0; at < shares.length; at++) shares[at] /= 2;
      out.fill(0);
      for (const component of model.weights.keys()) {
        yield gaussians.contributions(component, x, rows, shares.subarray(component * paddedRows(rows)), out);
      }
      fillBases(out, scores, model.cols);
    };
  },
  facts: ({ weights, iterations, bic }) => ({ components: weights.length, iterations, bic }),
});
