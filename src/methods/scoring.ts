import { parallelBeside, withWorkspace } from '../compute/parallel.js';
import type { Workspace } from '../compute/workspace.js';
import { InputError } from '../core/errors.js';
import { type Matrix, sliceRows } from '../core/matrix.js';
import type { Run } from '../core/run.js';
import { loadMatrix, requireMatrix } from './checks.js';
import type { FittedModel, Scorer } from './scorer.js';

const BATCH_VALUES = 2 ** 19;
/** Explanations are put into words at about the pace at which they are made, so they are handed over early. */
const EXPLAINED_A_THREAD = 256;
const STAGES = { score: 'Scoring', explain: 'Finding reasons', cluster: 'Assigning clusters' };

export type ScorerJob = keyof typeof STAGES;

export interface Batches {
  readonly rows: number;
  /** Fills `x`, which is in the workspace, with rows `from` up to `to`. */
  load(x: Float32Array, from: number, to: number, space: Workspace): void;
  /** Is handed the plan's output for those rows, which holds until it returns. */
  take(values: Float64Array, from: number, to: number): void;
}

/** Lays a model out once, and runs one of its plans over any number of rows, a batch at a time, on every core. */
export async function applyInBatches<Model extends FittedModel>(
  scorer: Scorer<Model>,
  job: ScorerJob,
  model: Model,
  { rows, load, take }: Batches,
  run: Run,
): Promise<void> {
  run.signal?.throwIfAborted();
  if (!scorer[job]) throw new InputError(`${model.kind} does not form clusters.`, 'Use kmeans or dbscan.');
  if (rows === 0) return;
  await withWorkspace(async (space) => {
    const plan = scorer[job]?.(model, space);
    const most = job === 'explain' ? EXPLAINED_A_THREAD * space.threads : Infinity;
    const batchRows = Math.min(rows, most, Math.ceil(BATCH_VALUES / model.cols));
    const width = widthOf(job, model);
    // Two rooms take turns. While the threads work in one, this thread empties the other and fills it again.
    const rooms = [0, 1].map(() => ({
      x: space.reserve(Float32Array, batchRows * model.cols),
      out: space.reserve(Float64Array, batchRows * width),
    }));
    const batchAt = (from: number) => {
      const [{ x, out }, count] = [rooms[(from / batchRows) % 2], Math.min(batchRows, rows - from)];
      return { x: x.subarray(0, count * model.cols), out: out.subarray(0, count * width), count, to: from + count };
    };
    const fill = (from: number): void => {
      if (from < rows) load(batchAt(from).x, from, batchAt(from).to, space);
    };
    let empty = (): void => {};
    fill(0);
    for (let from = 0; from < rows; from += batchRows) {
      const free = space.mark();
      const { x, out, count, to } = batchAt(from);
      let chore: (() => void) | undefined = () => {
        empty();
        fill(to);
      };
      for (const step of plan?.(x, count, out) ?? []) {
        await parallelBeside(step, chore, run);
        chore = undefined;
      }
      chore?.();
      empty = () => take(out, from, to);
      free();
      run.onProgress?.({ stage: STAGES[job], done: to, total: rows });
    }
    empty();
  });
}

const widthOf = (job: ScorerJob, { cols }: FittedModel): number => (job === 'explain' ? cols + 1 : 1);

/** What one of a scorer's plans gives for every row of a matrix. */
export async function applyScorer<Model extends FittedModel>(
  scorer: Scorer<Model>,
  job: ScorerJob,
  model: Model,
  x: Matrix,
  run: Run = {},
): Promise<Float64Array> {
  requireMatrix(x);
  if (x.cols !== model.cols) {
    throw new InputError(`The model was fitted on ${model.cols} columns, and these rows have ${x.cols}.`);
  }
  const width = widthOf(job, model);
  const results = new Float64Array(x.rows * width);
  const allowMissing = scorer.takesRawColumns;
  const batches: Batches = {
    rows: x.rows,
    load: (room, from, to, space) => loadMatrix(space, sliceRows(x, from, to), { allowMissing, firstRow: from }, room),
    take: (values, from) => results.set(values, from * width),
  };
  await applyInBatches(scorer, job, model, batches, run);
  return results;
}
