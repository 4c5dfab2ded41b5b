import type { Matrix } from '../../core/matrix.js';
import { requireRows } from '../checks.js';
import { clusterSizes, requireClusterLabels } from './sizes.js';

export interface ClusterTrait {
  readonly column: number;
  readonly mean: number;
  readonly meanElsewhere: number;
  /** `mean` less `meanElsewhere`, in standard deviations of the whole column. */
  readonly gap: number;
}

export interface ClusterProfile {
  /** -1 is the noise. */
  readonly cluster: number;
  readonly rows: number;
  readonly share: number;
  /** The columns that set it apart from all other rows, the widest gap first. */
  readonly traits: readonly ClusterTrait[];
}

const MOST_TRAITS = 5;

/** Each cluster's size and traits, the largest cluster first and any noise last. */
export function clusterProfiles(x: Matrix, labels: ArrayLike<number>): ClusterProfile[] {
  requireRows(x, 1, 'clusterProfiles');
  requireClusterLabels(labels, x.rows, 'clusterProfiles');
  const { values, rows, cols } = x;
  const groups = [...clusterSizes(labels)].sort(([, a], [, b]) => b - a);
  const noise = groups.reduce((left, [, size]) => left - size, rows);
  if (noise > 0) groups.push([-1, noise]);
  const places = new Map(groups.map(([cluster], place) => [cluster, place]));
  // Sums are taken about the first row, so that a large constant cannot swamp a column's variance.
  const sums = new Float64Array(groups.length * cols);
  const totals = new Float64Array(cols);
  const squares = new Float64Array(cols);
  for (let row = 0; row < rows; row++) {
    const start = (places.get(labels[row]) ?? groups.length - 1) * cols;
    for (let col = 0; col < cols; col++) {
      const value = values[row * cols + col] - values[col];
      sums[start + col] += value;
      totals[col] += value;
      squares[col] += value * value;
    }
  }
  return groups.map(([cluster, size], place) => {
    const traits = Array.from(totals, (total, column): ClusterTrait => {
      const inside = sums[place * cols + column] / size;
      const outside = (total - sums[place * cols + column]) / (rows - size);
      const gap = (inside - outside) / Math.sqrt(squares[column] / rows - (total / rows) ** 2);
      return { column, mean: values[column] + inside, meanElsewhere: values[column] + outside, gap };
    })
      .filter(({ gap }) => Number.isFinite(gap) && gap !== 0)
      .sort((a, b) => Math.abs(b.gap) - Math.abs(a.gap));
    return { cluster, rows: size, share: size / rows, traits: traits.slice(0, MOST_TRAITS) };
  });
}
