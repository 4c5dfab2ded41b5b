import * as z from 'zod';
import { InputError } from '../../core/errors.js';
import { countOf } from '../../core/wording.js';
import { clusterSizes } from './sizes.js';
import type { FlaggedClusters } from './smallest-first.js';

export const smallestClustersOption = z
  .int()
  .min(1)
  .optional()
  .describe('Score the rows of this many smallest clusters above all others');

/** The model's fields for that option: none if it is not set. Of two clusters of one size, the earlier is taken. */
export function pickSmallestClusters(labels: ArrayLike<number>, count: number | undefined): FlaggedClusters {
  if (count === undefined) return {};
  const bySize = [...clusterSizes(labels)].sort(([, a], [, b]) => a - b);
  if (count >= bySize.length) {
    throw new InputError(
      `The rows form only ${countOf(bySize.length, 'cluster')}, so the smallest ${count} would be all of them.`,
      'Flag fewer clusters, or make more: raise k for kmeans, lower eps or minSamples for dbscan.',
    );
  }
  const smallest = bySize.slice(0, count);
  return { flaggedClusters: smallest.map(([cluster, rows]) => ({ cluster, rows })) };
}
