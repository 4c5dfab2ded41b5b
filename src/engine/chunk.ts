import type { Workspace } from '../compute/workspace.js';
import { extentAt, gather, indexesWhere, keepWhere, keepWithin, marksOf, range } from '../core/arrays.js';
import { breathe, type Run } from '../core/run.js';
import { numbersOf, takeTableRows } from '../core/table.js';
import { DailyChecks } from '../decisions/policy.js';
import { numberIn } from '../decisions/reasons.js';
import type { HistoryMatrix, Observed, ReadValue } from '../features/encode.js';
import { BatchHistory } from '../features/history/batches.js';
import { type HistoryFeature, historyFeatures } from '../features/history/plan.js';
import { applyPipeline, rowReader, scoreRows } from '../model/batch.js';
import type { FraudModel, Setup } from '../model/model.js';
import { type Alert, type Decide, type Decision, decider, isExplained, takesCheck } from './decide.js';
import { explainer } from './explain.js';
import { feedbackDelay, turnsGenuine } from './labels.js';

/** Rows that are dated no earlier than the last chunk's. Its `history`, if any, is training's float32. */
export interface Chunk extends Observed {
  /** When each label became known, where the input says so. */
  readonly knownAt?: Float64Array;
  /** The rows to decide, in time order where the daily capacity needs that. */
  readonly own: Int32Array;
  /** The rows that make up history, own ones included, if not all. */
  readonly filed?: Int32Array;
  /** Each row's index in the input. */
  readonly inputRows: ArrayLike<number>;
  /** Where history is divided, it comes with the rows. No decision among them bears on another's features. */
  readonly measured?: { readonly history: HistoryMatrix; withholdLabel(row: number): void };
}

/** Rows are counted here by their index in the input. */
export interface ChunkOptions {
  /** Scores that are known already. */
  readonly scores?: Float64Array;
  /** How many checks a row stands for. One that is not up for checking (0) raises no alert, though a rule still blocks it. */
  readonly weightOf?: (row: number) => number;
  /** Says which rows the model wants checked, in place of its threshold. Rules and capacity hold as ever. */
  readonly isPicked?: (row: number) => boolean;
  /** Leaves the alerts without reasons, which cost more than scores do. */
  readonly skipsReasons?: boolean;
  /** Is shown each decision on a row that is up for checking, with what the rules saw. */
  readonly watch?: (row: number, decision: Decision, read: ReadValue) => void;
}

/** By index in the chunk's table. */
export interface DecidedChunk {
  readonly scores: Float64Array;
  /** Also those that were due an alert and were allowed. */
  readonly alerts: Map<number, Alert>;
}

/** Rows whose features are ready, since no decision among them can bear on another's. */
interface Slice extends Observed {
  /** Each row's index in the chunk. */
  readonly rows: Int32Array;
  /** The places of the rows to decide. */
  readonly own: Int32Array;
  withholdLabel?(place: number): void;
}

/** Few enough that their features, in float64, stay small beside the input. */
const SLICE_ROWS = 2 ** 17;

/** Features, scores, decisions and updates for one chunk after another. A file that fits in memory is one chunk. */
export class ChunkEngine {
  private readonly checks = new DailyChecks();
  private readonly deciderFor: (row: number) => Decide;
  private readonly explain;
  private readonly features: readonly HistoryFeature[];
  private readonly span: number;
  private readonly watched = new Map<string, number>();
  private history: BatchHistory | undefined;

  constructor(
    private readonly model: Setup & FraudModel,
    private readonly space: Workspace,
    private readonly options: ChunkOptions = {},
  ) {
    this.deciderFor = decidersOf(model, options);
    this.explain = explainer(model);
    this.features = model.history ? historyFeatures(model.history) : [];
    this.span = feedbackDelay(model);
  }

  async decide(chunk: Chunk, run: Run): Promise<DecidedChunk> {
    const { scores: known, skipsReasons, watch } = this.options;
    const decided: DecidedChunk = { scores: new Float64Array(chunk.table.rows), alerts: new Map() };
    const { alerts } = decided;
    // Where only reasons need exact features, training's do for the rest, and the alerts' entities are measured again.
    const isRounded = chunk.history !== undefined && this.model.rules.length === 0 && !watch;
    for await (const slice of isRounded ? [wholeSlice(chunk)] : this.slicesOf(chunk, run)) {
      const rows = gather(slice.rows, slice.own);
      const inputRows = new Float64Array(rows.length);
      for (let at = 0; at < rows.length; at++) inputRows[at] = chunk.inputRows[rows[at]];
      const scores = known ? gather(known, inputRows) : await scoreRows(this.model, slice, slice.own, run);
      for (let at = 0; at < rows.length; at++) decided.scores[rows[at]] = scores[at];
      const flagged = await this.decideSlice(slice, { scores, inputRows, alerts }, run);
      if (!skipsReasons && !isRounded) await this.addReasons({ ...slice, own: flagged }, alerts, run);
    }
    if (!skipsReasons && isRounded && alerts.size > 0) {
      const own = Int32Array.from(alerts.keys());
      for await (const slice of this.slicesOf({ ...chunk, own }, run, own)) await this.addReasons(slice, alerts, run);
    }
    return decided;
  }

  /** How many rows each rule in watch mode has matched since this was last asked. */
  takeWatched(): Record<string, number> {
    const names = this.model.rules.flatMap(({ name, watch }) => (watch ? name : []));
    const counts = Object.fromEntries(names.map((name) => [name, this.watched.get(name) ?? 0]));
    this.watched.clear();
    return counts;
  }

  /** With `followed`, history leaves out what cannot bear on those rows, and so can serve no later chunk. */
  private async *slicesOf(chunk: Chunk, run: Run, followed?: Int32Array): AsyncIterable<Slice> {
    const plan = this.model.history;
    if (!plan || chunk.measured) return yield wholeSlice(chunk);
    const { table, knownAt, own, filed = range(table.rows) } = chunk;
    this.history ??= new BatchHistory(plan, this.space, Float64Array, SLICE_ROWS);
    const { history } = this;
    let rows = own;
    if (plan.features.length > 0 && own.length < filed.length) {
      const times = numbersOf(table, plan.time as string);
      const [first] = extentAt(times, own);
      await history.warm(table, { knownAt, followed, rows: keepWithin(filed, times, -Infinity, first) }, run);
      rows = keepWhere(filed, (row) => !(times[row] < first));
    }
    const isOwn = marksOf(own, table.rows);
    for await (const measured of history.measure(
      table,
      { knownAt, wanted: own, followed, rows, span: this.span },
      run,
    )) {
      const { rows, values } = measured;
      const isWhole = rows.length === table.rows && rows.every((row, place) => row === place);
      yield {
        table: isWhole ? table : takeTableRows(table, rows),
        history: { values, rows: rows.length, cols: values.length / rows.length },
        rows,
        own: indexesWhere(rows.length, (place) => isOwn[rows[place]] === 1),
        withholdLabel: (place) => history.withholdLabel(table, measured, place),
      };
    }
  }

  /** Decides the own rows in turn and applies their updates. Adds to the `alerts`, and gives those rows' places. */
  private async decideSlice(
    slice: Slice,
    { scores, inputRows, alerts }: DecidedChunk & { readonly inputRows: Float64Array },
    run: Run,
  ): Promise<Int32Array> {
    const { checks, model } = this;
    const { weightOf, watch } = this.options;
    const readerOf = rowReader(slice, this.features);
    const times = model.policy.dailyCapacity ? numbersOf(slice.table, model.roles.time as string) : undefined;
    const feedsBack = Number.isFinite(this.span);
    const flagged: number[] = [];
    for (let at = 0; at < scores.length; at++) {
      if (at % 16_384 === 0) await breathe(run);
      const place = slice.own[at];
      const read = readerOf(place);
      const decision = this.deciderFor(inputRows[at])(scores[at], read, times ? checks.usedOn(times[place]) : 0);
      if (feedsBack && !turnsGenuine(decision.action)) slice.withholdLabel?.(place);
      const weight = weightOf ? weightOf(inputRows[at]) : 1;
      if (weight === 0) continue;
      watch?.(inputRows[at], decision, read);
      if (times && takesCheck(decision)) checks.take(times[place], weight);
      if (decision.watched)
        for (const name of decision.watched) this.watched.set(name, (this.watched.get(name) ?? 0) + 1);
      if (!isExplained(decision)) continue;
      alerts.set(slice.rows[place], alertOf(model, inputRows[at], decision, read));
      flagged.push(place);
    }
    return Int32Array.from(flagged);
  }

  /** To the alerts of the slice's own rows. */
  private async addReasons(slice: Slice, alerts: Map<number, Alert>, run: Run): Promise<void> {
    if (slice.own.length === 0) return;
    const readerOf = rowReader(slice, this.features);
    const width = this.model.method.cols + 1;
    const take = (values: Float64Array, from: number, to: number): void => {
      for (const [at, place] of slice.own.subarray(from, to).entries()) {
        const alert = alerts.get(slice.rows[place]) as Alert;
        const contributions = values.subarray(at * width, (at + 1) * width);
        alerts.set(slice.rows[place], { ...alert, reasons: this.explain(alert, contributions, readerOf(place)) });
      }
    };
    await applyPipeline(this.model, 'explain', { observed: slice, rows: slice.own, take }, run);
  }
}

function wholeSlice({ table, own, history, measured }: Chunk): Slice {
  return { table, own, rows: range(table.rows), history, ...measured };
}

function decidersOf(model: Setup, { isPicked }: ChunkOptions): (row: number) => Decide {
  const thresholds = isPicked ? [Infinity, -Infinity] : [model.policy.threshold];
  const deciders = thresholds.map((threshold) => decider({ ...model, policy: { ...model.policy, threshold } }));
  return (row) => deciders[isPicked?.(row) ? 1 : 0];
}

function alertOf({ roles }: FraudModel, inputRow: number, decision: Decision, read: ReadValue): Alert {
  const amount = numberIn(read, roles.amount);
  const id = roles.id === undefined ? undefined : read(roles.id)?.toString();
  return { row: inputRow + 1, id, amount: Number.isNaN(amount) ? undefined : amount, ...decision };
}
