import type { Workspace } from '../../compute/workspace.js';
import { sumOver } from '../../core/arrays.js';
import {
  type Binning,
  type Ensemble,
  FIRST_CATEGORY_TEST,
  MISSING_RIGHT,
  SET_BYTES,
  type Tree,
  usedColumns,
} from './ensemble.js';

/** The scratch space in which one thread walks trees. */
export const WALK_BYTES = 4096;
const NODE_BYTES = 16;
/** The threshold above the last bin, which sends nothing right. */
const LEAF_TEST = 255;

let thresholdSets: Uint8Array | undefined;

function spellOutThresholds(): Uint8Array {
  const sets = new Uint8Array(FIRST_CATEGORY_TEST * SET_BYTES);
  for (let test = 0; test < FIRST_CATEGORY_TEST; test++) {
    const set = sets.subarray(test * SET_BYTES, (test + 1) * SET_BYTES);
    const lastLeft = test % MISSING_RIGHT;
    set.fill(0xff, lastLeft >> 3);
    set[lastLeft >> 3] = 0xfe << (lastLeft & 7);
    if (test >= MISSING_RIGHT) set[0] |= 1;
  }
  return sets;
}

/** Writes the `Binning` of assembly/trees. Columns that are not `used` will be skipped. */
export function layOutBinning({ categories, cuts }: Binning, space: Workspace, used?: Uint8Array): Uint32Array {
  const levels = space.copy(Int32Array.from(categories, (count, col) => (used?.[col] === 0 ? -1 : count)));
  return space.copy(Uint32Array.of(cuts.length, layOutTables(cuts, Infinity, space), levels.byteOffset));
}

/** Pads each column's values to 256, and returns their address. */
function layOutTables(columns: readonly Float32Array[], padding: number, space: Workspace): number {
  const tables = space.reserve(Float32Array, 256 * columns.length).fill(padding);
  for (const [col, own] of columns.entries()) tables.set(own, 256 * col);
  return tables.byteOffset;
}

/** The addresses of an ensemble's binning, its effects (0 if it has none) and its trees. */
export function layOutEnsemble(ensemble: Ensemble, space: Workspace): [number, number, number] {
  return [
    layOutBinning(ensemble, space, usedColumns(ensemble)).byteOffset,
    ensemble.effects ? layOutTables(ensemble.effects, 0, space) : 0,
    layOutTrees(ensemble.trees, space).byteOffset,
  ];
}

/** Writes the `Trees` and their `Node`s of assembly/trees. A node that is not a leaf gets the value 1. */
export function layOutTrees(trees: readonly Tree[], space: Workspace): Uint32Array {
  thresholdSets ??= spellOutThresholds();
  const sets = space.reserve(Uint8Array, thresholdSets.length + sumOver(trees, (tree) => tree.sets.length));
  const words = space.reserve(Uint32Array, 4 * sumOver(trees, (tree) => tree.values.length));
  const floats = new Float32Array(words.buffer, words.byteOffset, words.length);
  const roots = space.reserve(Uint32Array, trees.length + 1);
  const [nodesAt, setsAt] = [words.byteOffset, sets.byteOffset];
  sets.set(thresholdSets);
  let root = 0;
  let setBytes = 0;
  for (const [index, { parents, columns, tests, values, ...tree }] of trees.entries()) {
    roots[index] = nodesAt + root * NODE_BYTES;
    for (let node = 0, at = 4 * root; node < values.length; node++, at += 4) {
      words[at] = nodesAt + 4 * at;
      words[at + 1] = setsAt + LEAF_TEST * SET_BYTES;
      words[at + 2] = node === 0 ? 0 : parents[(node - 1) >> 1] << 16;
      floats[at + 3] = values[node];
    }
    for (let split = 0; split < parents.length; split++) {
      const at = 4 * (root + parents[split]);
      words[at] = roots[index] + (2 * split + 1) * NODE_BYTES;
      words[at + 1] = setsAt + tests[split] * SET_BYTES + (tests[split] < FIRST_CATEGORY_TEST ? 0 : setBytes);
      words[at + 2] |= columns[split];
      floats[at + 3] = 1;
    }
    sets.set(tree.sets, thresholdSets.length + setBytes);
    setBytes += tree.sets.length;
    root += values.length;
  }
  roots[trees.length] = nodesAt + root * NODE_BYTES;
  return space.copy(Uint32Array.of(trees.length, roots.byteOffset, setsAt));
}
