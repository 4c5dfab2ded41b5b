import { kernels } from '../../../built/kernels/history.js';
import type { Workspace } from '../../compute/workspace.js';
import { InputError } from '../../core/errors.js';
import { Blocks } from './blocks.js';
import { type Batch, describeLayouts } from './layout.js';
import { OutcomeLogs } from './outcome-logs.js';
import { type HistoryPlan, otherPartyOf } from './plan.js';

/** A Map holds 2 ** 24 keys. */
const MOST_ENTITIES = 16_000_000;
/** A key and its place in the Map. */
const KEY_BYTES = 128;
const FEWER = 'Use shorter windows (--windows), or leave the column out of --entity.';

const capacityFor = (entries: number): number => 2 ** (32 - Math.clz32(Math.max(0, entries - 1)));

/** The logs of one entity column's values: blocks of kernel memory, whose capacities are powers of two. */
export class EntityLogs {
  readonly layout: number;
  /** The column whose values are also looked up here, by the `mirror` layout. */
  readonly otherParty: string | undefined;
  readonly mirror: number;
  readonly scratch: number;
  /** The log of every entity that has none. Nothing is filed in it. */
  readonly empty: number;
  readonly kernel: NonNullable<typeof kernels.exports>;
  readonly outcomes: OutcomeLogs;
  private readonly logs = new Map<string, number>();
  private readonly blocks: Blocks;
  private turn: Iterator<[string, number]> | undefined;

  constructor(
    plan: HistoryPlan,
    readonly column: string,
    batch: Batch,
    space: Workspace,
  ) {
    this.blocks = new Blocks(space);
    this.kernel = space.kernels(kernels);
    this.outcomes = new OutcomeLogs(plan, column);
    this.otherParty = otherPartyOf(plan, column);
    ({ layout: this.layout, mirror: this.mirror } = describeLayouts(plan, column, batch, space));
    this.scratch = space.reserve(Uint8Array, space.threads * this.kernel.scratchBytes(this.layout)).byteOffset;
    this.empty = space.reserve(Uint8Array, this.kernel.logBytes(this.layout, 0)).byteOffset;
    this.kernel.openLog(this.layout, this.empty, 0, Number.NEGATIVE_INFINITY);
  }

  get size(): number {
    return this.logs.size;
  }

  /** What the logs take. Blocks that wait to be used again are not counted. */
  get bytes(): number {
    return this.blocks.bytes + KEY_BYTES * this.logs.size;
  }

  /** Each key and its log, round and round. There must be one. */
  nextInTurn(): [key: string, log: number] {
    for (;;) {
      const next = this.turn?.next();
      if (next && !next.done) return next.value;
      this.turn = this.logs.entries();
    }
  }

  find(key: string): number | undefined {
    return this.logs.get(key);
  }

  /** The entity's log, with room for `incoming` more entries. */
  withRoom(key: string, incoming: number): number {
    const log = this.logs.get(key);
    if (log === undefined) return this.open(key, incoming);
    const needed = this.kernel.makeRoom(this.layout, log, incoming);
    if (needed === 0) return log;
    const moved = this.allocate(capacityFor(needed));
    this.kernel.moveLog(this.layout, log, moved, capacityFor(needed));
    this.release(log);
    this.logs.set(key, moved);
    return moved;
  }

  /** Gives an entity an empty log with room for `entries`, which `fill` fills while the old one can still be read. */
  replace(key: string, entries: number, fill: (log: number) => void): number {
    const old = this.logs.get(key) as number;
    const log = this.open(key, entries);
    fill(log);
    this.release(old);
    return log;
  }

  /** A log for an entity that has none, taken to be complete after `from`. */
  open(key: string, entries: number, from = Number.NEGATIVE_INFINITY): number {
    if (this.logs.size >= MOST_ENTITIES) {
      throw new InputError(`Column "${this.column}" has over 16 million values within the history windows.`, FEWER);
    }
    const log = this.allocate(capacityFor(entries));
    this.kernel.openLog(this.layout, log, capacityFor(entries), from);
    this.logs.set(key, log);
    return log;
  }

  forget(key: string): void {
    const log = this.logs.get(key);
    if (log !== undefined) this.release(log);
    this.logs.delete(key);
    this.outcomes.forget(key);
  }

  rename(key: string, newKey: string): void {
    this.forget(newKey);
    this.logs.set(newKey, this.logs.get(key) as number);
    this.logs.delete(key);
    this.outcomes.rename(key, newKey);
  }

  /** Gives up what is dated up to `time`, and the entities that have nothing later. */
  expire(time: number): void {
    for (const [key, log] of this.logs) if (this.kernel.expire(this.layout, log, time)) this.forget(key);
    this.outcomes.expire(time);
    // An iterator that stands still holds on to every table that its Map has outgrown.
    this.turn = undefined;
  }

  private release(log: number): void {
    this.blocks.giveBack(log, this.kernel.logBytes(this.layout, this.kernel.capacityOf(log)));
  }

  private allocate(capacity: number): number {
    try {
      return this.blocks.take(this.kernel.logBytes(this.layout, capacity));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(`The payments within the history windows of "${this.column}" need over 4 GiB.`, FEWER);
    }
  }
}
