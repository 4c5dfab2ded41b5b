import { kernels } from '../../../built/kernels/history.js';
import { parallel } from '../../compute/parallel.js';
import type { Workspace } from '../../compute/workspace.js';
import type { Matrix } from '../../core/matrix.js';
import type { Run } from '../../core/run.js';
import { numbersOf, type Table, type TextColumn, textOf } from '../../core/table.js';
import { EntityLogs } from './entity-logs.js';
import { writeGaps } from './gaps.js';
import { type Batch, hashKey, reserveBatch } from './layout.js';
import { entitiesOf, type HistoryPlan, reachOf } from './plan.js';

/** Enough rows for each entity to have several, and few enough for their columns to stay in the cache. */
const BATCH_ROWS = 2 ** 17;
const SWEEPS_A_REACH = 8;

/** History over tables that follow each other in time. It holds only what the windows still need. */
export class BatchHistory {
  private readonly batch: Batch;
  private readonly entities: EntityLogs[];
  /** A batch's rows, grouped by entity. */
  private readonly groups: { logs: Uint32Array; starts: Int32Array; rows: Int32Array };
  private rowsFiled = 0;
  private sweptAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly plan: HistoryPlan,
    private readonly space: Workspace,
    private readonly batchRows = BATCH_ROWS,
  ) {
    this.batch = reserveBatch(plan, space, batchRows);
    this.groups = {
      logs: space.reserve(Uint32Array, batchRows),
      starts: space.reserve(Int32Array, batchRows + 1),
      rows: space.reserve(Int32Array, batchRows),
    };
    this.entities = entitiesOf(plan).map((column) => new EntityLogs(plan, column, this.batch, space));
  }

  /** Files a table's rows and gives their features, in its own order. None may be earlier than the last table's. */
  async add(table: Table, knownAt: Float64Array | undefined, run: Run): Promise<Matrix> {
    const { plan, batch } = this;
    const { cols } = batch;
    const values = new Float32Array(table.rows * cols);
    if (plan.time !== undefined && this.entities.length > 0) {
      const order = timeOrder(numbersOf(table, plan.time));
      if (order.length < table.rows) values.fill(Number.NaN);
      const hashes = new Map([...batch.keys.keys()].map((name) => [name, hashesOf(textOf(table, name))]));
      const tallies = this.entities.map(({ column }) => new Int32Array(textOf(table, column).levels.length));
      for (let done = 0; done < order.length; done += this.batchRows) {
        const rows = order.subarray(done, done + this.batchRows);
        this.load(table, rows, knownAt);
        for (const [name, keys] of batch.keys) loadKeys(keys, textOf(table, name).codes, hashes.get(name) ?? [], rows);
        this.sweep(batch.times[0]);
        for (const [place, logs] of this.entities.entries()) {
          await this.file(logs, textOf(table, logs.column), rows, tallies[place], run);
        }
        scatterRows(batch, rows, values);
        run.onProgress?.({ stage: 'Computing history', done: done + rows.length, total: order.length });
      }
    }
    writeGaps(plan, table, values);
    return { values, rows: table.rows, cols };
  }

  private load(table: Table, rows: Int32Array, knownAt: Float64Array | undefined): void {
    const { time = '', amount, label, labelDelay = 0 } = this.plan;
    const { times, amounts, labels, knownAts, refs } = this.batch;
    gatherInto(times, numbersOf(table, time), rows);
    if (amount !== undefined) gatherInto(amounts, numbersOf(table, amount), rows);
    for (let at = 0; at < rows.length; at++) refs[at] = this.rowsFiled + at;
    this.rowsFiled += rows.length;
    knownAts.fill(Number.NaN, 0, rows.length);
    // Rows that come without a label column are like live payments: genuine once the delay has passed.
    labels.fill(0, 0, rows.length);
    if (label === undefined || !table.columns.some(({ name }) => name === label)) return;
    const given = numbersOf(table, label);
    for (let at = 0; at < rows.length; at++) {
      const value = given[rows[at]];
      labels[at] = value;
      if (value === 1 && knownAt && knownAt[rows[at]] > times[at] + labelDelay) knownAts[at] = knownAt[rows[at]];
    }
  }

  private sweep(now: number): void {
    const reach = reachOf(this.plan);
    if (now < this.sweptAt + reach / SWEEPS_A_REACH) return;
    this.sweptAt = now;
    for (const logs of this.entities) logs.expire(now - reach);
  }

  /** Groups the batch by entity with a counting sort. `tally` has a zero for each level, before and after. */
  private async file(logs: EntityLogs, column: TextColumn, rows: Int32Array, tally: Int32Array, run: Run) {
    const { groups, batch, space } = this;
    const { codes, levels } = column;
    const present: number[] = [];
    const lateLabels = new Map<number, number>();
    for (let at = 0; at < rows.length; at++) {
      const code = codes[rows[at]];
      if (code < 0) this.leaveBlank(logs.column, at);
      else if (tally[code]++ === 0) present.push(code);
      if (!Number.isNaN(batch.knownAts[at])) lateLabels.set(code, (lateLabels.get(code) ?? 0) + 1);
    }
    groups.starts[0] = 0;
    for (let place = 0; place < present.length; place++) {
      const code = present[place];
      groups.logs[place] = logs.withRoom(levels[code], tally[code] + (lateLabels.get(code) ?? 0));
      groups.starts[place + 1] = groups.starts[place] + tally[code];
      tally[code] = groups.starts[place];
    }
    placeRows(groups.rows, codes, rows, tally);
    for (const code of present) tally[code] = 0;
    const slices = { count: present.length, grain: Math.ceil((present.length * 1024) / rows.length) || 1 };
    const { layout, scratch } = logs;
    await parallel(
      space.step(kernels, 'addRows', slices, layout, groups.logs, groups.starts, groups.rows, scratch),
      run,
    );
  }

  private leaveBlank(entity: string, row: number): void {
    const { features } = this.plan;
    const { out, cols } = this.batch;
    for (let col = 0; col < features.length; col++)
      if (features[col].entity === entity) out[row * cols + col] = Number.NaN;
  }
}

/** The rows that have a time, by time and then in their own order. */
function timeOrder(times: Float64Array): Int32Array {
  const order = new Int32Array(times.length);
  let count = 0;
  let isSorted = true;
  for (let row = 0, last = Number.NEGATIVE_INFINITY; row < times.length; row++) {
    if (Number.isNaN(times[row])) continue;
    if (times[row] < last) isSorted = false;
    last = times[row];
    order[count++] = row;
  }
  const timed = order.subarray(0, count);
  return isSorted ? timed : timed.sort((a, b) => times[a] - times[b] || a - b);
}

function hashesOf({ levels }: TextColumn): Float64Array {
  return Float64Array.from(levels, hashKey);
}

function gatherInto(target: Float64Array, values: Float64Array, rows: Int32Array): void {
  for (let at = 0; at < rows.length; at++) target[at] = values[rows[at]];
}

function loadKeys(keys: Float64Array, codes: Int32Array, hashes: ArrayLike<number>, rows: Int32Array): void {
  for (let at = 0; at < rows.length; at++) keys[at] = codes[rows[at]] < 0 ? Number.NaN : hashes[codes[rows[at]]];
}

function placeRows(grouped: Int32Array, codes: Int32Array, rows: Int32Array, next: Int32Array): void {
  for (let at = 0; at < rows.length; at++) if (codes[rows[at]] >= 0) grouped[next[codes[rows[at]]]++] = at;
}

/** Copies each stretch of neighbouring rows at once: in a sorted table, that is the whole batch. */
function scatterRows({ out, cols }: Batch, rows: Int32Array, values: Float32Array): void {
  for (let from = 0, to = 1; to <= rows.length; to++) {
    if (to < rows.length && rows[to] === rows[to - 1] + 1) continue;
    values.set(out.subarray(from * cols, to * cols), rows[from] * cols);
    from = to;
  }
}
