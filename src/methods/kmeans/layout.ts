import type { Workspace } from '../../compute/workspace.js';

/** The kernels measure a row against this many centroids at once. */
export const GROUP = 8;
const GAPS_A_SLICE = 2 ** 20;

/** Centroids in groups, each stored column by column. Lanes past the last centroid hold 0. */
export function loadCentroids(space: Workspace, centroids: Float32Array, cols: number): Float32Array {
  const k = centroids.length / cols;
  const loaded = space.zeros(Float32Array, Math.ceil(k / GROUP) * GROUP * cols);
  for (let cluster = 0; cluster < k; cluster++) {
    const start = (cluster - (cluster % GROUP)) * cols + (cluster % GROUP);
    for (let col = 0; col < cols; col++) loaded[start + col * GROUP] = centroids[cluster * cols + col];
  }
  return loaded;
}

export function reserveScratch(space: Workspace): Float32Array {
  return space.reserve(Float32Array, space.threads * 16);
}

export function rowSlices(rows: number, cols: number, k: number): { count: number; grain: number } {
  return { count: rows, grain: 16 * Math.min(128, Math.ceil(GAPS_A_SLICE / (cols * Math.max(k, GROUP)) / 16)) };
}
