import { kernels } from '../../../built/kernels/tsne.js';
import { parallel } from '../../compute/parallel.js';
import type { Workspace } from '../../compute/workspace.js';
import { breathe, type Run } from '../../core/run.js';
import { searchTree } from '../neighbours/k-nearest.js';
import type { NeighbourTree } from '../neighbours/tree.js';

const LANES = 4;
const ROWS_BETWEEN_BREATHS = 1024;

/** A symmetric graph over a tree's positions, whose weights sum to 1. Each row's edges are padded to whole vectors. */
export interface Affinities {
  readonly starts: Int32Array;
  readonly targets: Int32Array;
  readonly weights: Float32Array;
}

export async function affinities(tree: NeighbourTree, perplexity: number, run: Run): Promise<Affinities> {
  const { space, rows, order } = tree;
  const k = Math.min(rows - 1, Math.ceil(3 * perplexity));
  const { indexes, distances } = await searchTree(tree, { k, kept: k, stride: 1 }, run);
  const weights = space.reserve(Float32Array, rows * k);
  const slices = { count: rows, grain: 64 };
  await parallel(space.step(kernels, 'calibrate', slices, distances, k, Math.log(perplexity), weights), run);
  const positions = new Int32Array(rows);
  for (let position = 0; position < rows; position++) positions[order[position]] = position;
  for (let edge = 0; edge < indexes.length; edge++) indexes[edge] = positions[indexes[edge]];
  return symmetrise(space, indexes, weights, k, run);
}

async function inBatches(rows: number, run: Run, visit: (row: number) => void): Promise<void> {
  for (let row = 0; row < rows; row++) {
    if (row % ROWS_BETWEEN_BREATHS === 0) await breathe(run);
    visit(row);
  }
}

async function symmetrise(
  space: Workspace,
  neighbours: Int32Array,
  given: Float32Array,
  k: number,
  run: Run,
): Promise<Affinities> {
  const rows = neighbours.length / k;
  const ends = new Int32Array(rows + 1);
  for (let edge = 0; edge < neighbours.length; edge++) ends[neighbours[edge] + 1]++;
  for (let row = 0; row < rows; row++) ends[row + 1] += ends[row];
  const incoming = new Int32Array(neighbours.length);
  await inBatches(rows, run, (row) => {
    for (let edge = row * k; edge < (row + 1) * k; edge++) incoming[ends[neighbours[edge]]++] = edge;
  });

  const starts = space.zeros(Int32Array, rows + 1);
  const targets = space.reserve(Int32Array, rows * (2 * k + LANES));
  const weights = space.reserve(Float32Array, targets.length);
  const placeOf = new Int32Array(rows).fill(-1);
  await inBatches(rows, run, (row) => {
    let end = starts[row];
    const add = (target: number, weight: number): void => {
      if (placeOf[target] < starts[row]) {
        placeOf[target] = end;
        targets[end] = target;
        weights[end++] = 0;
      }
      weights[placeOf[target]] += weight / (2 * rows);
    };
    for (let edge = row * k; edge < (row + 1) * k; edge++) add(neighbours[edge], given[edge]);
    for (let at = ends[row - 1] ?? 0; at < ends[row]; at++) add(Math.floor(incoming[at] / k), given[incoming[at]]);
    for (; end % LANES; end++) {
      targets[end] = row;
      weights[end] = 0;
    }
    starts[row + 1] = end;
  });
  return { starts, targets, weights };
}
