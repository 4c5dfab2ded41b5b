import * as z from 'zod';
import { quantiles } from '../../core/quantiles.js';
import { pickSmallestClusters, smallestClustersOption } from '../clusters/smallest.js';
import { defineMethod } from '../method.js';
import { kmeans, searchOptions } from './kmeans.js';
import type { KMeansModel } from './score.js';

export const kmeansMethod = defineMethod({
  kind: 'kmeans',
  summary: 'Rows far from the centre of their cluster',
  needsLabels: false,
  options: searchOptions.extend({
    percentile: z
      .number()
      .gt(0)
      .max(100)
      .default(99)
      .describe('Percentile of training distances beyond which it flags'),
    smallestClusters: smallestClustersOption,
  }),
  async fit({ x }, { percentile, smallestClusters, ...search }, { warn, ...run }): Promise<KMeansModel> {
    const { labels, centroids, sizes, distances, inertia } = await kmeans(x, { ...search, ...run });
    if (sizes.length < search.k) warn(`Only ${sizes.length} rows differ, so k was lowered from ${search.k} to that.`);
    const [threshold] = quantiles(distances, [percentile / 100]);
    const flagged = pickSmallestClusters(labels, smallestClusters);
    return { kind: 'kmeans', cols: x.cols, centroids: centroids.values, sizes, inertia, threshold, ...flagged };
  },
});
