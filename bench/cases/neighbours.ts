import { sum } from '../../src/core/arrays.js';
import { quantiles } from '../../src/core/quantiles.js';
import { dbscan } from '../../src/methods/dbscan/clustering.js';
import { kDistances } from '../../src/methods/neighbours/k-nearest.js';
import { silhouette } from '../../src/methods/silhouette/silhouette.js';
import { neighboursKept } from '../../src/methods/tsne/neighbours-kept.js';
import { tsne } from '../../src/methods/tsne/tsne.js';
import type { BenchCase, Quality } from '../case.js';

const agreesWithin = (tolerance: number) => (ours: Quality, peers: readonly Quality[]) =>
  Object.keys(ours).every((name) => Math.abs(ours[name] - peers[0][name]) <= tolerance);

function dbscanCase(name: string, input: string, target: number, eps: number, minSamples: number): BenchCase {
  return {
    name,
    input,
    target,
    intel: true,
    mostMiB: 300,
    async work({ x }) {
      const { labels, core, clusters } = await dbscan(x, { eps, minSamples });
      return () => ({ clusters, noise: labels.filter((label) => label < 0).length, core: sum(core) });
    },
    holds: agreesWithin(0),
  };
}

export const cases: BenchCase[] = [
  dbscanCase('dbscan', 'ulb-like-50k', 10, 5, 56),
  dbscanCase('dbscan-real', 'ulb', 5, 5, 56),
  dbscanCase('dbscan-2d', 'blobs-2d', 5, 40, 10),
  {
    name: 'k-distance',
    input: 'ulb-like-50k',
    target: 2,
    intel: true,
    async work({ x }) {
      const distances = await kDistances(x, { k: 55 });
      return () => {
        const [median, p99] = quantiles(distances, [0.5, 0.99]);
        return { median, p99 };
      };
    },
    holds: agreesWithin(1e-5),
  },
  {
    name: 'silhouette',
    input: 'ulb',
    target: 5,
    intel: true,
    async work({ x, y }) {
      const value = await silhouette(x, y);
      return () => ({ silhouette: value });
    },
    holds: agreesWithin(1e-6),
  },
  {
    name: 'tsne',
    input: 'ulb',
    target: 5,
    async work({ x }) {
      const map = await tsne(x, { perplexity: 30 });
      return async () => ({ neighboursKept: await neighboursKept(x, map) });
    },
    holds: (ours, [peer]) => ours.neighboursKept >= peer.neighboursKept - 0.01,
  },
];
