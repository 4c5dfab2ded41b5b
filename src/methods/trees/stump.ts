import { lowerBound } from '../../core/lower-bound.js';
import { MISSING_RIGHT, MOST_CUTS, type Tree, type TreeEnsemble } from './ensemble.js';

/** A tree of one split, which adds `value` to the rows whose number in `column` is above `threshold`. */
export interface Stump {
  readonly column: number;
  readonly threshold: number;
  readonly value: number;
  /** The weights of the other training rows and of those, both above 0. */
  readonly covers: readonly [number, number];
}

/** The ensemble with one more tree, or as it is where the column has no room for another cut. */
export function withStump<Model extends TreeEnsemble>(model: Model, stump: Stump): Model {
  const { column, threshold, value, covers } = stump;
  const cuts = model.cuts[column];
  const bin = 1 + lowerBound(cuts, threshold);
  const isCut = cuts[bin - 1] === threshold;
  if (!isCut && cuts.length === MOST_CUTS) return model;
  const ready = isCut ? model : withBinDivided(model, column, bin, threshold);
  const tree: Tree = {
    parents: Int32Array.of(0),
    columns: Int32Array.of(column),
    tests: Int32Array.of(bin),
    sets: new Uint8Array(),
    values: Float32Array.of(0, 0, value),
    covers: Float32Array.of(covers[0] + covers[1], ...covers),
  };
  return { ...ready, trees: [...ready.trees, tree] };
}

/** No score changes: the later bins move up by one, and both halves go wherever the whole did. */
function withBinDivided<Model extends TreeEnsemble>(model: Model, column: number, bin: number, cut: number): Model {
  const inserted = (columns: readonly Float32Array[], at: number, value: number) =>
    columns.with(column, Float32Array.from([...columns[column]].toSpliced(at, 0, value)));
  const trees = model.trees.map((tree) => ({
    ...tree,
    tests: tree.tests.map(
      (test, split) => test + Number(tree.columns[split] === column && test % MISSING_RIGHT >= bin),
    ),
  }));
  const effect = model.effects?.[column][bin];
  const effects = model.effects && effect !== undefined ? { effects: inserted(model.effects, bin, effect) } : {};
  return { ...model, cuts: inserted(model.cuts, bin - 1, cut), trees, ...effects };
}
