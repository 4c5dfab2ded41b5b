import { enums } from '../../../built/kernels/history.js';
import type { Workspace } from '../../compute/workspace.js';
import { gather, keepWhere, marksOf, range } from '../../core/arrays.js';
import type { Run } from '../../core/run.js';
import { numbersOf, type Table, type TextColumn, textOf } from '../../core/table.js';
import { byTime } from '../../core/time-order.js';
import { EntityLogs } from './entity-logs.js';
import { writeGaps } from './gaps.js';
import { type Filing, Groups } from './groups.js';
import { knownFrom } from './known-from.js';
import { Batch, type FeatureValues, type Precision } from './layout.js';
import { MEASURES } from './measures.js';
import { PagedLogs, type Paging } from './paged-logs.js';
import { outcomesOfRows } from './past-outcomes.js';
import { entitiesOf, type HistoryPlan, reachOf } from './plan.js';
import { Visits } from './visits.js';

/** Enough rows for each entity to have several, and few enough for their features to stay in the cache. */
const BATCH_ROWS = 2 ** 18;
const SWEEPS_A_REACH = 2;

/** Some rows of a table, in time order, and their features, which the next slice overwrites. */
export interface MeasuredRows {
  readonly rows: Int32Array;
  readonly values: FeatureValues;
}

export interface Slicing {
  /** When each label became known. Where it does not say, that is one label delay after the payment. */
  readonly knownAt?: Float64Array;
  /** A slice lasts less than this. */
  readonly span?: number;
  /** The rows to file, if not all, in ascending order. */
  readonly rows?: Int32Array;
  /** The rows whose features are read, if not all. */
  readonly wanted?: Int32Array;
  /** Where no other table follows: the only rows whose entities need be filed. */
  readonly followed?: Int32Array;
  /** 1 for a row that is known to have been stopped, as if by `withholdLabel`. */
  readonly isWithheld?: Uint8Array;
  /** Is called with each slice's rows while other threads measure them. */
  readonly meanwhile?: (rows: Int32Array) => void;
  /** A partner's values, where the table holds them already hashed. */
  readonly keysOf?: (partner: string) => PartnerKeys;
}

/** Each row's code picks its hash. */
export interface PartnerKeys {
  readonly codes: Int32Array;
  readonly hashes: Float64Array;
}

/** History over tables that follow each other in time. It holds only what the windows still need. */
export class BatchHistory {
  private readonly batch: Batch;
  private readonly groups: Groups;
  private readonly entities: EntityLogs[];
  private readonly paged: PagedLogs[];
  private readonly codes: Int32Array;
  private readonly isWanted: Uint8Array;
  private readonly reach: number;
  private rowsFiled = 0;
  private sweptAt = Number.NEGATIVE_INFINITY;

  constructor(
    readonly plan: HistoryPlan,
    space: Workspace,
    precision: Precision,
    private readonly batchRows = BATCH_ROWS,
    paging?: Paging,
  ) {
    this.batch = new Batch(plan, space, batchRows, precision);
    this.entities = entitiesOf(plan).map((column) => new EntityLogs(plan, column, this.batch, space));
    this.paged = paging ? this.entities.map((logs) => new PagedLogs(logs, space, paging)) : [];
    this.codes = new Int32Array(batchRows * (this.entities.some(({ mirror }) => mirror) ? 2 : 1));
    this.groups = new Groups(space, this.codes.length);
    this.isWanted = space.reserve(Uint8Array, batchRows);
    this.reach = reachOf(plan);
  }

  /** Files a table's rows, a slice at a time. None may be earlier than the last table's. Those with no time come last. */
  async *measure(table: Table, slicing: Slicing, run: Run): AsyncIterable<MeasuredRows> {
    for await (const rows of this.fileAll(table, slicing, run)) {
      const values = this.batch.out.subarray(0, rows.length * this.batch.cols);
      writeGaps(this.plan, table, rows, values);
      yield { rows, values };
    }
  }

  /** Files rows whose own features nobody needs. */
  async warm(table: Table, slicing: Slicing, run: Run): Promise<void> {
    for await (const _ of this.fileAll(table, { ...slicing, wanted: new Int32Array() }, run));
  }

  /** Stops the payment at `place` in the latest slice from turning genuine. That slice must span less than the label delay. */
  withholdLabel(table: Table, { rows }: MeasuredRows, place: number): void {
    if (Number.isNaN(numbersOf(table, this.plan.time as string)[rows[place]])) return;
    for (const logs of this.entities) {
      const { codes, levels } = textOf(table, logs.column);
      const log = logs.find(levels[codes[rows[place]]]);
      if (log !== undefined) logs.kernel.withholdLabel(logs.layout, log, place);
    }
  }

  private async *fileAll(table: Table, slicing: Slicing, run: Run): AsyncIterable<Int32Array> {
    const { plan, batch, batchRows, isWanted } = this;
    const { keysOf, wanted, span = Number.POSITIVE_INFINITY, rows: given = range(table.rows) } = slicing;
    const times = this.entities.length > 0 ? numbersOf(table, plan.time as string) : new Float64Array();
    const [timed, untimed] = timeOrder(times, given);
    const keys = batch.partners.map((name, at) => keysOf?.(name) ?? hashed(textOf(table, name), batch.hashers[at]));
    const followed = slicing.followed && { rows: slicing.followed, times, reach: this.reach };
    const visits = this.entities.map((logs) => new Visits(table, logs, followed));
    const marks = wanted && marksOf(wanted, table.rows);
    for (let from = 0, to = 1; from < timed.length; from = to++) {
      const [last, until] = [Math.min(timed.length, from + batchRows), times[timed[from]] + span];
      while (to < last && times[timed[to]] < until) to++;
      const rows = timed.subarray(from, to);
      if (marks) isWanted.set(gather(marks, rows));
      else isWanted.fill(1, 0, rows.length);
      const late = this.load(table, rows, times, slicing);
      for (const [partner, own] of keys.entries()) loadKeys(batch, partner, own, rows);
      const chore = () => slicing.meanwhile?.(rows);
      await this.file(
        visits,
        rows,
        { late, past: times[rows[0]] - this.reach, isWanted, chore, isLast: to === timed.length },
        run,
      );
      for (const logs of this.entities) if (logs.outcomes.areCounted) this.fileOutcomes(logs, table, rows);
      yield rows;
    }
    for (let from = 0; from < untimed.length; from += batchRows) {
      const rows = untimed.subarray(from, from + batchRows);
      batch.out.fill(Number.NaN, 0, rows.length * batch.cols);
      yield rows;
    }
  }

  /** Returns the places of the frauds whose labels take effect at a time of their own. */
  private load(table: Table, rows: Int32Array, times: Float64Array, { knownAt, isWithheld }: Slicing): number[] {
    const { amount, labelDelay = 0 } = this.plan;
    const { batch, rowsFiled } = this;
    const amounts = amount === undefined ? undefined : numbersOf(table, amount);
    const labels = this.plan.label === undefined ? undefined : numbersOf(table, this.plan.label);
    const readsEarly = this.plan.features.some(({ measure }) => MEASURES[measure].labels === 'known');
    const late: number[] = [];
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at];
      const given = labels ? labels[row] : 0;
      const known = given === 1 ? knownFrom(times[row], knownAt?.[row], labelDelay) : Number.NaN;
      const isLate = given === 1 && (readsEarly || known > times[row] + labelDelay);
      if (isLate) late.push(at);
      const label = isWithheld?.[row] ? withheld(given, isLate) : given;
      batch.setRow(at, times[row], amounts ? amounts[row] : NaN, rowsFiled + at, label, isLate ? known : NaN);
    }
    this.rowsFiled += rows.length;
    return late;
  }

  private async file(visits: readonly Visits[], rows: Int32Array, filing: Filing, run: Run): Promise<void> {
    const { past } = filing;
    const isSweepDue = past >= this.sweptAt + this.reach / SWEEPS_A_REACH;
    if (isSweepDue) this.sweptAt = past;
    for (const [place, logs] of this.entities.entries()) {
      if (isSweepDue) logs.expire(past);
      const codes = visits[place].codesOf(rows, this.codes);
      const own = place === 0 ? filing : { ...filing, chore: undefined };
      await this.groups.file(logs, { codes, levels: visits[place].levels }, own, run, this.paged[place]);
      const columns = [logs.otherParty ?? [], logs.column].flat();
      for (let at = codes.indexOf(-1); at >= 0; at = codes.indexOf(-1, at + 1)) {
        this.leaveBlank(columns[at % columns.length], Math.floor(at / columns.length));
      }
    }
  }

  private fileOutcomes({ column, outcomes }: EntityLogs, table: Table, rows: Int32Array): void {
    const { out, cols } = this.batch;
    const { codes, levels } = textOf(table, column);
    const times = numbersOf(table, this.plan.time as string);
    const outcomesOf = outcomesOfRows(table, this.plan);
    for (const [at, row] of rows.entries()) {
      if (codes[row] < 0) continue;
      const [key, time] = [levels[codes[row]], times[row]];
      outcomes.measure(key, time, out, at * cols);
      for (const news of outcomesOf(row, time))
        outcomes.add(key, { time, ref: this.rowsFiled - rows.length + at }, news);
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

/** The rows that have a time, in the order in which they happened, and those that have none. */
function timeOrder(times: Float64Array, rows: Int32Array): [timed: Int32Array, untimed: Int32Array] {
  let inOrder = 0;
  for (let last = Number.NEGATIVE_INFINITY; inOrder < rows.length && times[rows[inOrder]] >= last; inOrder++) {
    last = times[rows[inOrder]];
  }
  if (inOrder === rows.length) return [rows, new Int32Array()];
  const hasTime = (row: number): boolean => Number.isFinite(times[row]);
  const timed = keepWhere(rows, hasTime).sort(byTime(times));
  return [timed, keepWhere(rows, (row) => !hasTime(row))];
}

/** A fraud is a report, which counts though the payment was stopped. Any other label is silence. */
function withheld(label: number, isLate: boolean): number {
  if (label !== 1) return Number.NaN;
  return isLate ? enums.Label.STOPPED_FRAUD : label;
}

export function hashed({ codes, levels }: TextColumn, hash: (text: string) => number): PartnerKeys {
  const hashes = new Float64Array(levels.length);
  for (let code = 0; code < levels.length; code++) hashes[code] = hash(levels[code]);
  return { codes, hashes };
}

function loadKeys(batch: Batch, partner: number, { codes, hashes }: PartnerKeys, rows: Int32Array): void {
  for (let at = 0; at < rows.length; at++) {
    batch.setKey(at, partner, codes[rows[at]] < 0 ? Number.NaN : hashes[codes[rows[at]]]);
  }
}
