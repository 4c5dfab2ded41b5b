import { gather, indexesWhere } from '../../core/arrays.js';
import { InputError } from '../../core/errors.js';
import { type Matrix, takeRows } from '../../core/matrix.js';
import { formatNumber } from '../../core/wording.js';
import { pickSmallestClusters, smallestClustersOption } from '../clusters/smallest.js';
import { defineMethod } from '../method.js';
import type { Metric } from '../neighbours/tree.js';
import { type DbscanResult, dbscan, dbscanOptions } from './clustering.js';
import type { DbscanModel } from './score.js';

export const dbscanMethod = defineMethod({
  kind: 'dbscan',
  summary: 'Rows that lie far from every dense region',
  needsLabels: false,
  options: dbscanOptions.extend({ smallestClusters: smallestClustersOption }),
  async fit({ x }, { smallestClusters, ...options }, { signal, onProgress }): Promise<DbscanModel> {
    const found = await dbscan(x, { ...options, signal, onProgress });
    const { labels, clusters, eps, minSamples } = found;
    if (clusters === 0) {
      throw new InputError(
        `dbscan found no core row: none of the ${formatNumber(x.rows)} rows has ${minSamples} rows within ${eps}.`,
        'Raise eps or lower minSamples, or leave both out to have them chosen. "fraudlens explore" compares settings.',
      );
    }
    return { ...modelOf(x, found, options.metric), ...pickSmallestClusters(labels, smallestClusters) };
  },
});

/** The model of a clustering of `x` that has at least one core row. */
export function modelOf(x: Matrix, { labels, core, eps, minSamples }: DbscanResult, metric: Metric): DbscanModel {
  const kept = distinctCores(x, core);
  const cores = takeRows(x, kept).values;
  return { kind: 'dbscan', cols: x.cols, metric, eps, minSamples, cores, coreClusters: gather(labels, kept) };
}

/** Copies of a core row would only make the model larger and its search longer. A clash of hashes just keeps one. */
function distinctCores({ values, rows, cols }: Matrix, core: Uint8Array): Int32Array {
  const words = new Int32Array(values.buffer, values.byteOffset, values.length);
  const shift = Math.clz32(rows) - 1;
  const lastSeen = new Int32Array(2 ** (32 - shift)).fill(-1);
  return indexesWhere(rows, (row) => {
    if (!core[row]) return false;
    let hash = 0;
    for (let col = 0; col < cols; col++) hash = Math.imul(hash ^ (hash >>> 15) ^ words[row * cols + col], 0x9e3779b1);
    const other = lastSeen[hash >>> shift];
    lastSeen[hash >>> shift] = row;
    if (other < 0) return true;
    for (let col = 0; col < cols; col++) if (words[row * cols + col] !== words[other * cols + col]) return true;
    return false;
  });
}
