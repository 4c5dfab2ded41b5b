import type { Workspace } from '../../compute/workspace.js';
import type { Matrix } from '../../core/matrix.js';
import type { Run } from '../../core/run.js';
import { numbersOf, type Table, textOf } from '../../core/table.js';
import { EntityLogs } from './entity-logs.js';
import { writeGaps } from './gaps.js';
import { type Filing, Groups } from './groups.js';
import { Batch } from './layout.js';
import { entitiesOf, type HistoryPlan, reachOf } from './plan.js';

/** Enough rows for each entity to have several, and few enough for their features to stay in the cache. */
const BATCH_ROWS = 2 ** 18;
const SWEEPS_A_REACH = 2;

/** History over tables that follow each other in time. It holds only what the windows still need. */
export class BatchHistory {
  private readonly batch: Batch;
  private readonly groups: Groups;
  private readonly entities: EntityLogs[];
  private readonly codes: Int32Array;
  private readonly reach: number;
  private rowsFiled = 0;
  private sweptAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly plan: HistoryPlan,
    space: Workspace,
    private readonly batchRows = BATCH_ROWS,
  ) {
    this.batch = new Batch(plan, space, batchRows);
    this.groups = new Groups(space, batchRows);
    this.entities = entitiesOf(plan).map((column) => new EntityLogs(plan, column, this.batch, space));
    this.codes = new Int32Array(batchRows);
    this.reach = reachOf(plan);
  }

  /** Files a table's rows and gives their features, in its own order. None may be earlier than the last table's. */
  async add(table: Table, knownAt: Float64Array | undefined, run: Run): Promise<Matrix> {
    const values = new Float32Array(table.rows * this.batch.cols);
    await this.fileAll(table, knownAt, values, run);
    writeGaps(this.plan, table, values);
    return { values, rows: table.rows, cols: this.batch.cols };
  }

  /** Files rows whose own features nobody needs. */
  warm(table: Table, knownAt: Float64Array | undefined, run: Run): Promise<void> {
    return this.fileAll(table, knownAt, undefined, run);
  }

  private async fileAll(
    table: Table,
    knownAt: Float64Array | undefined,
    values: Float32Array | undefined,
    run: Run,
  ): Promise<void> {
    const { plan, batch } = this;
    if (plan.time === undefined || this.entities.length === 0) return;
    const times = numbersOf(table, plan.time);
    const order = timeOrder(times);
    if (order.length < table.rows) values?.fill(Number.NaN);
    const hashes = batch.partners.map(
      (name, at) => new Float64Array(textOf(table, name).levels.map(batch.hashers[at])),
    );
    for (let done = 0; done < order.length; done += this.batchRows) {
      const rows = order.subarray(done, done + this.batchRows);
      const late = this.load(table, rows, times, knownAt);
      for (const [partner, name] of batch.partners.entries()) {
        loadKeys(batch, partner, textOf(table, name).codes, hashes[partner], rows);
      }
      await this.file(table, rows, { late, past: times[rows[0]] - this.reach, isMeasured: values !== undefined }, run);
      if (values) scatterRows(batch, rows, values);
      run.onProgress?.({ stage: 'Computing history', done: done + rows.length, total: order.length });
    }
  }

  /** Returns the places of the frauds that became known only after the label delay. */
  private load(table: Table, rows: Int32Array, times: Float64Array, knownAt: Float64Array | undefined): number[] {
    const { amount, label, labelDelay = 0 } = this.plan;
    const { batch, rowsFiled } = this;
    const amounts = amount === undefined ? undefined : numbersOf(table, amount);
    const labels = label === undefined ? undefined : numbersOf(table, label);
    const late: number[] = [];
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at];
      const verdict = labels ? labels[row] : 0;
      const isLate = verdict === 1 && knownAt !== undefined && knownAt[row] > times[row] + labelDelay;
      if (isLate) late.push(at);
      batch.setRow(at, times[row], amounts ? amounts[row] : NaN, rowsFiled + at, verdict, isLate ? knownAt[row] : NaN);
    }
    this.rowsFiled += rows.length;
    return late;
  }

  private async file(table: Table, rows: Int32Array, filing: Filing, run: Run): Promise<void> {
    const { past } = filing;
    const isSweepDue = past >= this.sweptAt + this.reach / SWEEPS_A_REACH;
    if (isSweepDue) this.sweptAt = past;
    for (const logs of this.entities) {
      if (isSweepDue) logs.expire(past);
      const column = textOf(table, logs.column);
      const codes = this.codes.subarray(0, rows.length);
      for (let at = 0; at < rows.length; at++) codes[at] = column.codes[rows[at]];
      await this.groups.file(logs, { codes, levels: column.levels }, filing, run);
      for (let at = codes.indexOf(-1); at >= 0; at = codes.indexOf(-1, at + 1)) this.leaveBlank(logs.column, at);
    }
  }

  private leaveBlank(entity: string, row: number): void {
    const { features } = this.plan;
    const { out, cols } = this.batch;
    for (let col = 0; col < features.length; col++) {
      if (features[col].entity === entity) out[row * cols + col] = Number.NaN;
    }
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

function loadKeys(batch: Batch, partner: number, codes: Int32Array, hashes: Float64Array, rows: Int32Array): void {
  for (let at = 0; at < rows.length; at++) {
    batch.setKey(at, partner, codes[rows[at]] < 0 ? Number.NaN : hashes[codes[rows[at]]]);
  }
}

/** Copies each stretch of neighbouring rows at once: in a sorted table, that is the whole batch. */
function scatterRows({ out, cols }: Batch, rows: Int32Array, values: Float32Array): void {
  for (let from = 0, to = 1; to <= rows.length; to++) {
    if (to < rows.length && rows[to] === rows[to - 1] + 1) continue;
    values.set(out.subarray(from * cols, to * cols), rows[from] * cols);
    from = to;
  }
}
