import type { HistoryEvent, LiveHistory } from '../../features/history/live.js';
import { eventCounts, eventsInAll, firstEventsIn, type LogGap, type LoggedEvent } from '../store/entities/events.js';
import { markOf, marksBetween } from '../store/entities/outdated.js';
import { EVENTS_A_PACK, packsIn } from '../store/entities/packs.js';
import type { StoreState } from '../store/settings.js';
import type { Store } from '../store/store.js';
import type { Database } from '../store/tables.js';

/** An entity whose history is needed for a payment at `time`. */
export interface Wanted {
  readonly entity: string;
  readonly column: string;
  readonly key: string;
  readonly time: number;
  /** False where the payment only reads it, as a sender reads what it has received. */
  readonly isJoined: boolean;
}

/** The events that one step reads, and a commit's further allowance for each entity that it wants. */
const EVENTS_A_STEP = 500;
const EVENTS_AN_ENTITY = 8;
/** A pack takes about as long to read as so many events of the log. */
const PACK_COST = 32;
/** A log of more entries than this takes too long to read for its payments to wait after an erasure. */
const LARGE_LOG = 4096;
/** A call may evict this many entities, and so many more for each that it wants. */
const [EVICTIONS_A_CALL, EVICTIONS_AN_ENTITY] = [256, 4];
/** An entity that was read for a postponed request is idle until that comes again, and stays for this long. */
const AWAITED_MS = 2000;
const NO_EVENTS = new Float64Array();
const NO_STREAK = { first: Number.POSITIVE_INFINITY, last: Number.NaN };

/** Where an entity's history is built anew while the old one stays in use. No real key starts with a space. */
const draftOf = (wanted: Wanted): Wanted => ({ ...wanted, key: ` ${wanted.key}` });

/**
 * The entity histories that a process holds. The store's log is the truth: an entity is caught up before each use, and
 * may be forgotten at any time. No call reads more than a bounded number of events. Calls must not overlap.
 */
export class HistoryCache {
  /** What its packs are stored under. */
  readonly format: string;
  /** The entities that have a draft. */
  readonly drafted = new Map<string, Wanted>();
  /** Those whose last read stopped short of the end of their log. */
  private readonly behind = new Set<string>();
  /** For each mark of an erasure, the entities that have been read again since. */
  private readonly outdated = new Map<string, Set<string>>();
  /** The keys that were lately read in steps, the oldest first, and until when they stay. */
  private readonly awaited = new Map<string, number>();
  private state: StoreState | undefined;
  /** The latest stretch of sequence numbers that all went to decisions made with this cache. */
  private streak = NO_STREAK;

  constructor(
    private readonly store: Store,
    private readonly history: LiveHistory,
    foldedColumns: readonly string[],
    private readonly eventsOf: (logged: LoggedEvent, entity: string) => HistoryEvent[],
  ) {
    this.format = store.hash(history.packer.format + JSON.stringify(foldedColumns));
  }

  pack(logged: readonly LoggedEvent[], entity: string): Float64Array {
    const events: HistoryEvent[] = [];
    for (const event of logged) events.push(...this.eventsOf(event, entity));
    return this.history.packer.pack(events);
  }

  /** Catches entities up in the commit that holds their locks, and has just reserved `sequences`. Then ask `isReady`. */
  async catchUp(db: Database, wanted: readonly Wanted[], state: StoreState, sequences: readonly number[]) {
    const entities = await this.prepare(db, wanted, state);
    const ownSince = this.extendStreak(sequences);
    const unseen = entities.filter((one) => this.behind.has(one.entity) || this.gapOf(one)[1] < ownSince);
    await this.readLogs(db, unseen, EVENTS_A_STEP + EVENTS_AN_ENTITY * entities.length);
  }

  /**
   * Reads on, in drafts too, and gives those that need another step. It takes no lock: an entity's events are committed
   * in order, so any snapshot of them is a beginning of its log.
   */
  async loadStep(db: Database, wanted: readonly Wanted[], state: StoreState): Promise<Wanted[]> {
    const entities = await this.prepare(db, wanted, state);
    await this.readLogs(db, entities, EVENTS_A_STEP);
    this.keepAwhile(entities);
    const drafted = entities.filter(({ entity }) => this.drafted.has(entity));
    const unfinished = await this.readEach(db, drafted.map(draftOf), EVENTS_A_STEP);
    for (const one of drafted.filter(({ entity }) => !unfinished.has(entity))) {
      this.history.rename(one.column, draftOf(one).key, one.key);
      this.drafted.delete(one.entity);
      this.behind.delete(one.entity);
    }
    return entities.filter((one) => !this.isReady(one) || this.drafted.has(one.entity));
  }

  /** Whether memory held all of the payment's past when its entity was last caught up. */
  isReady({ entity, column, key, time }: Wanted): boolean {
    return !this.behind.has(entity) && this.history.covers(column, key, time);
  }

  /** Call it when reserved sequences go unused, with any entities whose memory may be ahead of the log. */
  abandon(entities: readonly Wanted[] = []): void {
    this.streak = NO_STREAK;
    for (const { column, key } of entities) this.history.forget(column, key);
  }

  /** Opens the logs and drafts that are needed, and gives each entity once, with its earliest time. */
  private async prepare(db: Database, wanted: readonly Wanted[], state: StoreState): Promise<Wanted[]> {
    await this.notice(db, state);
    this.history.sweep();
    this.makeRoom(wanted);
    const earliest = new Map<string, Wanted>();
    for (const one of wanted) {
      if (one.time < (earliest.get(one.entity)?.time ?? Number.POSITIVE_INFINITY)) earliest.set(one.entity, one);
    }
    for (const one of earliest.values()) this.open(one);
    return [...earliest.values()];
  }

  private keepAwhile(entities: readonly Wanted[]): void {
    const { awaited } = this;
    const now = performance.now();
    for (const [key, until] of awaited) {
      if (until > now) break;
      awaited.delete(key);
    }
    for (const { key } of entities) {
      awaited.delete(key);
      awaited.set(key, now + AWAITED_MS);
    }
  }

  private makeRoom(wanted: readonly Wanted[]): void {
    const { history, store } = this;
    if (!history.exceeds(store.cacheBytes)) return;
    const [keys, now] = [new Set(wanted.map(({ key }) => key)), performance.now()];
    const isKept = (key: string): boolean => keys.has(key) || (this.awaited.get(key) ?? 0) > now;
    const most = EVICTIONS_A_CALL + EVICTIONS_AN_ENTITY * wanted.length;
    // A draft stays with its entity.
    history.evict(store.cacheBytes, most, (key) => isKept(key.trimStart()));
  }

  private async notice(db: Database, state: StoreState): Promise<void> {
    const before = this.state ?? state;
    if (state.incarnation !== before.incarnation) {
      // The log may have lost its end, and other events may now have those sequence numbers.
      this.history.clear();
      for (const known of [this.drafted, this.behind, this.outdated]) known.clear();
      this.abandon();
    } else if (state.removals !== before.removals) {
      const marks = await marksBetween(db, before.removals ?? 0, state.removals ?? 0);
      for (const mark of marks) this.outdated.set(mark, new Set());
    }
    this.state = state;
  }

  private open(wanted: Wanted): void {
    const { history, drafted } = this;
    const { entity, column, key, time } = wanted;
    const renewed = this.outdated.get(markOf(entity));
    const isOutdated = renewed !== undefined && !renewed.has(entity);
    renewed?.add(entity);
    const held = history.extentOf(column, key);
    if (!held || (isOutdated && held.capacity <= LARGE_LOG)) {
      if (drafted.delete(entity)) history.forget(column, draftOf(wanted).key);
      history.open(column, key, time);
    } else if (isOutdated || drafted.has(entity) || !history.covers(column, key, time)) {
      const draft = draftOf(wanted).key;
      const earliest = Math.min(time, drafted.get(entity)?.time ?? time);
      if (isOutdated || !history.covers(column, draft, earliest)) history.open(column, draft, earliest, held.from);
      drafted.set(entity, { ...wanted, time: earliest });
    }
  }

  /** Most entities lack few events, and one statement brings them all. */
  private async readLogs(db: Database, entities: readonly Wanted[], most: number): Promise<void> {
    if (entities.length === 0) return;
    await this.store.index.refresh(db);
    const cold = entities.flatMap((one) => (this.gapOf(one)[1] === 0 ? one.entity : []));
    const counts = await eventCounts(this.store, db, cold, EVENTS_A_PACK);
    let room = most;
    for (const [entity, count] of counts) {
      if (count < Math.min(room, EVENTS_A_PACK)) room -= count;
      else this.behind.add(entity);
    }
    const near = entities.filter(({ entity }) => !this.behind.has(entity) && counts.get(entity) !== 0);
    const far = entities.filter(({ entity }) => this.behind.has(entity));
    const gaps = near.map((one) => this.gapOf(one));
    const events = await eventsInAll(this.store, db, gaps, most);
    if (events) for (const one of near) this.replay(one, events.get(one.entity) ?? []);
    const left = events ? far : [...near, ...far];
    for (const { entity } of left) this.behind.add(entity);
    const unfinished = await this.readEach(db, left, most);
    for (const { entity } of left) if (!unfinished.has(entity)) this.behind.delete(entity);
  }

  /** Reads one log after another until `most` events are spent, and gives the entities that it did not finish. */
  private async readEach(db: Database, entities: readonly Wanted[], most: number): Promise<Set<string>> {
    let left = most;
    for (const [place, one] of entities.entries()) {
      left = await this.readOn(db, one, left);
      if (left <= 0) return new Set(entities.slice(place).map(({ entity }) => entity));
    }
    return new Set();
  }

  /** Reads one log, from its packs as far as they go, and gives what is left of `most`. If any is, the log is finished. */
  private async readOn(db: Database, one: Wanted, most: number): Promise<number> {
    const { store, history } = this;
    let left = most;
    for (const { first, last, events } of await packsIn(
      store,
      db,
      this.gapOf(one),
      this.format,
      Math.ceil(most / PACK_COST),
    )) {
      const gap = this.gapOf(one);
      if (events && gap[1] < first) history.replay(one.column, one.key, events, last);
      else {
        const logged = await firstEventsIn(store, db, gap, left, last);
        this.replay(one, logged);
        left -= logged.length;
        if (left > 0) history.replay(one.column, one.key, NO_EVENTS, last);
      }
      left -= PACK_COST;
      if (left <= 0) return 0;
    }
    const logged = await firstEventsIn(store, db, this.gapOf(one), left);
    this.replay(one, logged);
    return left - logged.length;
  }

  private gapOf({ entity, column, key }: Wanted): LogGap {
    const { after = 0, from = 0 } = this.history.extentOf(column, key) ?? {};
    return [entity, after, Math.max(from, Number.MIN_SAFE_INTEGER)];
  }

  private replay({ entity, column, key }: Wanted, logged: readonly LoggedEvent[]): void {
    if (logged.length > 0) this.history.replay(column, key, this.pack(logged, entity), logged[logged.length - 1][0]);
  }

  /** Any other writer would have taken a number, so an entity last seen within the streak has nothing to catch up. */
  private extendStreak(sequences: readonly number[]): number {
    const last = sequences[sequences.length - 1];
    const isUnbroken = last === this.streak.last + sequences.length;
    this.streak = { first: isUnbroken ? this.streak.first : last + 1, last };
    return this.streak.first;
  }
}
