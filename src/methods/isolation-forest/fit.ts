import * as z from 'zod';
import { withWorkspace } from '../../compute/parallel.js';
import { range } from '../../core/arrays.js';
import { type Matrix, takeRows } from '../../core/matrix.js';
import { Random } from '../../core/random.js';
import { breathe } from '../../core/run.js';
import { requireFinite } from '../checks.js';
import { defineMethod } from '../method.js';
import { expectedPathLength, type IsolationForest } from './score.js';

type Tree = Pick<IsolationForest, 'depth' | 'columns' | 'thresholds' | 'lengths'>;

export const isolationForest = defineMethod({
  kind: 'isolation-forest',
  summary: 'Rows that a few random cuts set apart',
  needsLabels: false,
  options: z.strictObject({
    trees: z.int().min(1).max(2000).default(100).describe('Number of trees'),
    sampleSize: z.int().min(2).max(65_536).default(256).describe('Rows that each tree sees'),
  }),
  async fit({ x }, { trees, ...options }, context): Promise<IsolationForest> {
    await withWorkspace(async (space) => requireFinite(space, x));
    const sampleSize = Math.min(options.sampleSize, x.rows);
    const depth = Math.ceil(Math.log2(sampleSize));
    const size = 2 ** depth;
    const columns = new Int32Array(trees * size);
    const thresholds = new Float32Array(trees * size);
    const lengths = new Float32Array(trees * size * 2);
    for (let tree = 0; tree < trees; tree++) {
      const random = new Random(context.seed, tree);
      growTree(takeRows(x, random.sample(x.rows, sampleSize)), random, {
        depth,
        columns: columns.subarray(tree * size),
        thresholds: thresholds.subarray(tree * size),
        lengths: lengths.subarray(tree * size * 2),
      });
      await breathe(context, { stage: 'Growing trees', done: tree + 1, total: trees });
    }
    return { kind: 'isolation-forest', cols: x.cols, trees, depth, sampleSize, columns, thresholds, lengths };
  },
});

function growTree({ values, rows, cols }: Matrix, random: Random, { depth, columns, thresholds, lengths }: Tree): void {
  const order = range(rows);
  const untried = range(cols);

  /** Cuts a random column that varies among these rows, and returns where the right side starts: `from` if none does. */
  function cut(node: number, from: number, to: number): number {
    for (let left = cols; left > 0; left--) {
      const pick = random.below(left);
      const column = untried[pick];
      untried[pick] = untried[left - 1];
      untried[left - 1] = column;
      let low = Infinity;
      let high = -Infinity;
      for (let at = from; at < to; at++) {
        low = Math.min(low, values[order[at] * cols + column]);
        high = Math.max(high, values[order[at] * cols + column]);
      }
      if (low === high) continue;
      const drawn = Math.fround(low + random.next() * (high - low));
      columns[node] = column;
      thresholds[node] = drawn < high ? drawn : low;
      let middle = from;
      for (let at = from; at < to; at++) {
        const row = order[at];
        if (values[row * cols + column] > thresholds[node]) continue;
        order[at] = order[middle];
        order[middle++] = row;
      }
      return middle;
    }
    return from;
  }

  function grow(node: number, level: number, from: number, to: number): number {
    const middle = level < depth && to - from > 1 ? cut(node, from, to) : from;
    if (middle === from) {
      // Every walk goes to the full depth, so all the nodes below a leaf repeat its length.
      const length = level + expectedPathLength(to - from);
      for (let below = 0; below <= depth - level; below++) lengths.fill(length, node << below, (node + 1) << below);
      return length;
    }
    const left = grow(2 * node, level + 1, from, middle) * (middle - from);
    const right = grow(2 * node + 1, level + 1, middle, to) * (to - middle);
    lengths[node] = (left + right) / (to - from);
    return lengths[node];
  }

  grow(1, 0, 0, rows);
}
