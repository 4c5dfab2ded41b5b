import { expect, test } from 'vitest';
import { withWorkspace } from '../../src/compute/parallel.js';
import { matrix, takeRows } from '../../src/core/matrix.js';
import { fitMethod } from '../../src/methods/fitting.js';
import { refineMixture } from '../../src/methods/gaussian-mixture/em.js';
import { gaussianMixture } from '../../src/methods/gaussian-mixture/fit.js';
import { gaussianMixtureScorer } from '../../src/methods/gaussian-mixture/score.js';
import { applyScorer } from '../../src/methods/scoring.js';
import { methodContract } from '../support/contract.js';
import { blobs, expectClose, peer } from '../support/densities.js';

methodContract(gaussianMixture, gaussianMixtureScorer, { covariance: 'diagonal', components: 2 });

const score = (model, x) => applyScorer(gaussianMixtureScorer, 'score', model, x);

test.each(['full', 'diagonal'])(
  "20 iterations from a given start give scikit-learn's %s densities",
  async (covariance) => {
    const start = {
      cols: 5,
      weights: new Float64Array(3).fill(1 / 3),
      means: takeRows(peer.x, [0, 70, 120]).values,
      whiteners: new Float32Array(15).fill(0.5),
    };
    const options = { covariance, maxIterations: 20, tolerance: 0, regularisation: 1e-6 };
    const model = await withWorkspace((space) =>
      refineMixture(space, { ...peer.x, values: space.copy(peer.x.values) }, start, options, {}),
    );
    expect(model.iterations).toBe(20);
    expectClose(await score(model, peer.x), peer[covariance], 2);
  },
);

test("BIC is scikit-learn's, and finds the number of blobs from a sample too", async () => {
  expect((await fitMethod(gaussianMixture, { components: 1 }, peer)).bic).toBeCloseTo(peer.oneGaussianBic, 2);
  const x = blobs([
    [15_000, [0, 0]],
    [6000, [9, 0]],
    [9000, [0, 9]],
  ]);
  expectClose((await fitMethod(gaussianMixture, {}, { x })).weights.sort(), [0.2, 0.3, 0.5]);
});

test('two equal columns from 1e6 to 1e8 and a constant column give a finite fit', async () => {
  const x = matrix(Array.from({ length: 500 }, (_, row) => [1e6 + row * 198_000, 1e6 + row * 198_000, 7]));
  const scores = await score(await fitMethod(gaussianMixture, { components: 3 }, { x }), x);
  expect(Math.max(...scores.map(Math.abs))).toBeLessThan(100);
});

test('a lone outlier gets no component of its own to hide in', async () => {
  const x = blobs([
    [500, [0, 0]],
    [1, [300, 300]],
  ]);
  const model = await fitMethod(gaussianMixture, { components: 2 }, { x });
  const scores = await score(model, x);
  expect(scores.indexOf(Math.max(...scores))).toBe(500);
  expect(model.warnings).toEqual([expect.stringMatching(/Only 1 of the 2/)]);
});
