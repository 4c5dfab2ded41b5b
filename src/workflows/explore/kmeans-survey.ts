import { range } from '../../core/arrays.js';
import type { Matrix } from '../../core/matrix.js';
import type { Run } from '../../core/run.js';
import { fitMethod } from '../../methods/fitting.js';
import { elbowCurve } from '../../methods/kmeans/elbow.js';
import { kmeansMethod } from '../../methods/kmeans/fit.js';
import { kmeansScorer } from '../../methods/kmeans/score.js';
import { applyScorer } from '../../methods/scoring.js';
import { silhouette } from '../../methods/silhouette/silhouette.js';
import type { Exploration, KTrial } from './exploration.js';
import type { ExploreSettings } from './options.js';
import { namedProfiles, type Sample } from './sample.js';

const SILHOUETTE_ROWS = 4000;

interface KMeansSurvey extends Pick<Exploration, 'kmeans'> {
  clustersOf(x: Matrix): Promise<Int32Array>;
}

export async function surveyKMeans(sample: Sample, settings: ExploreSettings, run: Run): Promise<KMeansSurvey> {
  const { x } = sample;
  const { seed, maxK } = settings;
  const ks = [...range(maxK).map((index) => index + 1), settings.k ?? 1];
  const elbow: KTrial[] = [];
  for (const { k, labels, inertia, centroids } of await elbowCurve(x, { ks, seed, ...run })) {
    // There are fewer distinct rows than k.
    if (centroids.rows < k) break;
    const quality =
      k > 1 ? await silhouette(x, labels, { sample: SILHOUETTE_ROWS, seed, signal: run.signal }) : undefined;
    elbow.push({ k, inertia, silhouette: quality });
  }
  const best = elbow.reduce((leader, trial) => ((trial.silhouette ?? -1) > (leader.silhouette ?? -1) ? trial : leader));
  const k = settings.k ?? best.k;
  const model = await fitMethod(kmeansMethod, { k, seed }, { x }, run);
  const clustersOf = async (rows: Matrix): Promise<Int32Array> =>
    new Int32Array(await applyScorer(kmeansScorer, 'cluster', model, rows, run));
  const profiles = namedProfiles(sample, await clustersOf(x));
  return { kmeans: { k, elbow, silhouetteRows: Math.min(x.rows, SILHOUETTE_ROWS), profiles }, clustersOf };
}
