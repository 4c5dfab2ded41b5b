import { expect, test } from 'vitest';
import { matrix } from '../../src/core/matrix.js';
import { fitMethod } from '../../src/methods/fitting.js';
import { pcaMethod } from '../../src/methods/pca/fit.js';
import { pca } from '../../src/methods/pca/pca.js';
import { pcaScorer } from '../../src/methods/pca/score.js';
import { applyScorer } from '../../src/methods/scoring.js';
import { expectClose, peer } from '../support/densities.js';

test("variances and coordinates are scikit-learn's, signs included", async () => {
  const { projected, explainedRatio, explainedVariance } = await pca(peer.x, { components: 3 });
  expectClose(explainedRatio, peer.explainedRatio, 6);
  expectClose(explainedVariance, peer.explainedVariance, 4);
  expectClose(projected.values, peer.projected.flat(), 4);
});

test("the detector scores scikit-learn's reconstruction error", async () => {
  const model = await fitMethod(pcaMethod, { components: 3 }, peer);
  expectClose(await applyScorer(pcaScorer, 'score', model, peer.x), peer.rebuildErrors);
});

test('identical rows explain nothing', async () => {
  const { explainedRatio, projected } = await pca(matrix([3, 4, 3, 4], 2, 2));
  expectClose([...explainedRatio, ...projected.values], [0, 0, 0, 0, 0, 0]);
});

test('too many components and missing values are refused', async () => {
  await expect(pca(peer.x, { components: 6 })).rejects.toThrow(/5 or fewer/);
  await expect(fitMethod(pcaMethod, { components: 5 }, peer)).rejects.toThrow(/4 or fewer/);
  await expect(pca(matrix([1, 2, Number.NaN, 4], 2, 2))).rejects.toThrow(/NaN at row 1, column 0/);
});
