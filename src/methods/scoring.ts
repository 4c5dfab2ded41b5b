import { parallel, withWorkspace } from '../compute/parallel.js';
import { InputError } from '../core/errors.js';
import { type Matrix, sliceRows } from '../core/matrix.js';
import type { Run } from '../core/run.js';
import { loadMatrix, requireMatrix } from './checks.js';
import type { FittedModel, Scorer } from './scorer.js';

const BATCH_VALUES = 2 ** 20;
const STAGES = { score: 'Scoring', explain: 'Finding reasons', cluster: 'Assigning clusters' };

/** Runs one of a scorer's plans over a matrix of any size, a batch at a time, on every core. */
export async function applyScorer<Model extends FittedModel>(
  scorer: Scorer<Model>,
  job: keyof typeof STAGES,
  model: Model,
  x: Matrix,
  run: Run = {},
): Promise<Float64Array> {
  requireMatrix(x);
  if (x.cols !== model.cols) {
    throw new InputError(`The model was fitted on ${model.cols} columns, and these rows have ${x.cols}.`);
  }
  run.signal?.throwIfAborted();
  return withWorkspace(async (space) => {
    const plan = scorer[job]?.(model, space);
    if (!plan) throw new InputError(`${model.kind} does not form clusters.`, 'Use kmeans or dbscan.');
    const width = job === 'explain' ? x.cols + 1 : 1;
    const results = new Float64Array(x.rows * width);
    const batchRows = Math.ceil(BATCH_VALUES / x.cols);
    for (let firstRow = 0; firstRow < x.rows; firstRow += batchRows) {
      const free = space.mark();
      const batch = sliceRows(x, firstRow, Math.min(x.rows, firstRow + batchRows));
      const loaded = loadMatrix(space, batch, { allowMissing: scorer.takesRawColumns, firstRow });
      const out = space.reserve(Float64Array, batch.rows * width);
      for (const step of plan(loaded, batch.rows, out)) await parallel(step, run);
      results.set(out, firstRow * width);
      free();
      run.onProgress?.({ stage: STAGES[job], done: firstRow + batch.rows, total: x.rows });
    }
    return results;
  });
}
