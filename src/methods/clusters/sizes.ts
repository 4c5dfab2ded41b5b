import { InputError } from '../../core/errors.js';

/** How many rows each cluster has, by ascending label. Negative labels mark noise, which is no cluster. */
export function clusterSizes(labels: ArrayLike<number>): Map<number, number> {
  const sizes = new Map<number, number>();
  for (let row = 0; row < labels.length; row++) {
    if (labels[row] >= 0) sizes.set(labels[row], (sizes.get(labels[row]) ?? 0) + 1);
  }
  return new Map([...sizes].sort(([a], [b]) => a - b));
}

export function requireClusterLabels(labels: ArrayLike<number>, rows: number, owner: string): void {
  if (labels?.length !== rows) {
    throw new InputError(`${owner} needs one cluster label for each of its ${rows} rows, not ${labels?.length ?? 0}.`);
  }
  for (let row = 0; row < rows; row++) {
    if (Number.isInteger(labels[row])) continue;
    throw new InputError(`The cluster label of row ${row} is ${labels[row]}.`, 'Use whole numbers, and -1 for noise.');
  }
}
