import { kernels } from '../../../built/kernels/kmeans.js';
import type { Step, Workspace } from '../../compute/workspace.js';
import { type IsolationForest, isolationForestScorer } from '../isolation-forest/score.js';
import { loadCentroids, reserveScratch, rowSlices } from '../kmeans/layout.js';
import { type Gaussians, loadGaussians, paddedRows } from '../linear-algebra/gaussians.js';
import type { Plan } from '../scorer.js';

/** One way to find a row strange. */
export interface View {
  readonly score: Plan;
  /** Adds `factor` times each column's part of the score to `parts`, which holds `cols + 1` numbers a row. */
  contribute(x: Float32Array, rows: number, factor: number, parts: Float64Array): Iterable<Step>;
}

export const PROTOTYPES_A_SET = 16;

/** The geometric mean of Mahalanobis distances: breaking a relation counts for more, the more of the fits obey it. */
export function relationsView(space: Workspace, gaussians: Gaussians): View {
  const loaded = loadGaussians(space, gaussians);
  const count = gaussians.means.length / gaussians.cols;

  function* measure(x: Float32Array, rows: number, out: Float64Array): Generator<Step, Float32Array> {
    const pitch = paddedRows(rows);
    const squares = space.reserve(Float32Array, count * pitch);
    yield loaded.distances(x, rows, squares);
    for (let row = 0; row < rows; row++) {
      let product = 1;
      for (let fit = 0; fit < count; fit++) product *= squares[fit * pitch + row];
      out[row] = Math.exp(Math.log(product) / (2 * count));
    }
    return squares;
  }

  return {
    score: measure,
    *contribute(x, rows, factor, parts) {
      const scores = space.reserve(Float64Array, rows);
      const squares = yield* measure(x, rows, scores);
      for (let fit = 0; fit < count; fit++) {
        const factors = squares.subarray(fit * paddedRows(rows));
        for (let row = 0; row < rows; row++) factors[row] &&= (factor * scores[row]) / (count * factors[row]);
        yield loaded.contributions(fit, x, rows, factors, parts);
      }
    },
  };
}

/** The mean, over several sets of prototypes, of the distance to the nearest one. */
export function prototypesView(space: Workspace, prototypes: Float32Array, cols: number): View {
  const k = PROTOTYPES_A_SET;
  const sets = prototypes.length / (k * cols);
  const loaded = loadCentroids(space, prototypes, cols);
  const scratch = reserveScratch(space);
  return {
    score: (x, rows, out) => [
      space.step(kernels, 'meanDistances', rowSlices(rows, cols, k * sets), x, cols, loaded, k, sets, scratch, out),
    ],
    *contribute(x, rows, factor, parts) {
      for (let set = 0; set < sets; set++) {
        const input = [x, cols, loaded.subarray(set * k * cols), k, factor / sets] as const;
        yield space.step(kernels, 'addContributions', rowSlices(rows, cols, k), ...input, scratch, parts);
      }
    },
  };
}

/** The forest's own score levels off below 1. The inverse of its path length keeps growing, as a distance does. */
const inversePath = (score: number): number => -1 / Math.log(score);

export function isolationView(space: Workspace, forest: IsolationForest): View {
  const walk = isolationForestScorer.score(forest, space);
  const explain = isolationForestScorer.explain(forest, space);
  const { cols } = forest;
  return {
    *score(x, rows, out) {
      yield* walk(x, rows, out);
      for (let row = 0; row < rows; row++) out[row] = inversePath(out[row]);
    },
    *contribute(x, rows, factor, parts) {
      const own = space.reserve(Float64Array, rows * (cols + 1));
      yield* explain(x, rows, own);
      for (let start = 0; start < own.length; start += cols + 1) {
        let rise = 0;
        for (let col = 0; col < cols; col++) rise += own[start + col];
        const base = own[start + cols];
        const slope = rise && (inversePath(base + rise) - inversePath(base)) / rise;
        for (let col = 0; col < cols; col++) parts[start + col] += factor * slope * own[start + col];
      }
    },
  };
}
