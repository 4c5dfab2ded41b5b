import { isDeepStrictEqual } from 'node:util';
import { timeUnitOf } from '../../core/schema.js';
import { fromMilliseconds } from '../../core/time.js';
import type { Decision } from '../../engine/decide.js';
import { EventParser, type PaymentEvent } from '../../engine/event.js';
import { paymentEvents } from '../../engine/labels.js';
import { type DecideEvent, eventDecider } from '../../engine/live.js';
import { SO_FAR } from '../../features/history/asked.js';
import { type HistoryEvent, LiveHistory } from '../../features/history/live.js';
import { entitiesOf, logsRead, reachOf } from '../../features/history/plan.js';
import { fieldOf, type Transaction } from '../../model/fields.js';
import type { Setup } from '../../model/model.js';
import { HistoryCache, type Wanted } from '../history/cache.js';
import { newsEvent } from '../history/walk.js';
import type { HeldLists } from '../lists/held-lists.js';
import { setupUnder } from '../policy/setup.js';
import type { PolicyVersion } from '../policy/versions.js';
import { entityName, isChangedByFolding, spelledName } from '../store/entities/entities.js';
import type { LoggedEvent } from '../store/entities/events.js';
import type { ModelFile } from '../store/models/files.js';
import { NO_MODEL_ID, type StoreLayout } from '../store/models/layouts.js';
import { type Body, bodyMaker } from '../store/payments/bodies.js';
import { undeclaredKeeper } from '../store/payments/undeclared.js';
import type { Store } from '../store/store.js';

/** A model, or none, under one version of the policy, with the entity histories that this process holds for them. */
export class ServedModel {
  readonly id: string;
  readonly model: Setup;
  /** What the safeguards do. */
  readonly notes: readonly string[];
  /** The stored lists that there were when the rules were read. */
  readonly listNames: readonly string[];
  readonly layout: StoreLayout;
  readonly bodyOf: ReturnType<typeof bodyMaker>;
  /** The columns whose values have a history. */
  readonly historyColumns: readonly string[];
  /** Those, and the other entities whose latest payments an analyst is shown. */
  readonly entityColumns: readonly string[];
  private readonly logsRead: ReturnType<typeof logsRead>;
  /** Undefined where nothing reads entity history. */
  readonly cache: HistoryCache | undefined;
  private readonly history: LiveHistory | undefined;
  private readonly parser: EventParser;
  private readonly decideEvent: DecideEvent;

  /** Throws if the policy does not fit the model. It takes over the histories of `earlier`, where they measure the same. */
  constructor(
    private readonly store: Store,
    readonly file: ModelFile | undefined,
    readonly policy: PolicyVersion,
    readonly lists: HeldLists,
    earlier?: ServedModel,
  ) {
    const { setup, notes } = setupUnder(file?.model, policy, lists);
    const { columns, roles, labelDelay, history, rules } = setup;
    [this.id, this.model, this.notes, this.listNames] = [file?.id ?? NO_MODEL_ID, setup, notes, lists.names];
    const windowed = history?.features.filter(({ window }) => window !== SO_FAR) ?? [];
    this.layout = {
      columns,
      roles,
      labelDelay,
      reach: history ? reachOf({ ...history, features: windowed }) : 0,
      keepsFrauds: history?.features.some(({ window }) => window === SO_FAR) || undefined,
      rules,
      keepsAll: file ? undefined : true,
    };
    const [declared, others] = [bodyMaker(this.layout, store), undeclaredKeeper(this.layout, store)];
    this.bodyOf = file ? declared : (transaction) => ({ ...declared(transaction), ...others(transaction) });
    this.historyColumns = history ? entitiesOf(history) : [];
    this.logsRead = history ? logsRead(history) : [];
    this.entityColumns = [...new Set([...this.historyColumns, ...roles.entities])];
    this.parser = new EventParser(setup);
    this.decideEvent = eventDecider(setup);
    if (earlier?.id === this.id && isDeepStrictEqual(earlier.model.history, history)) {
      [this.history, this.cache] = [earlier.history, earlier.cache];
      return;
    }
    this.history = history && new LiveHistory(history);
    const held = this.historyColumns.length > 0 ? this.history : undefined;
    this.cache =
      held &&
      new HistoryCache(store, held, this.parser.foldedColumns, (logged, entity) => this.eventsOf(logged, entity));
  }

  get entitiesHeld(): number {
    return this.history?.usage.entities ?? 0;
  }

  /** Throws if a field is missing or of the wrong type. A payment that needs no time and has none is dated as it arrives. */
  parse(transaction: Transaction): { event: PaymentEvent; time: number } {
    const { roles, optional } = this.model;
    const { time } = roles;
    const isUndated = time !== undefined && optional?.includes(time) && (fieldOf(transaction, time) ?? '') === '';
    const dated = isUndated
      ? { ...transaction, [time]: fromMilliseconds(Date.now(), timeUnitOf(this.model)) }
      : transaction;
    const event = this.parser.parse(dated);
    const needed = time === undefined ? undefined : (event.read(time) as number | undefined);
    return { event, time: needed ?? this.parser.optional(time, transaction) ?? Date.now() };
  }

  wantedBy(body: Body, time: number): Wanted[] {
    const wanted: Wanted[] = [];
    for (const { column, keyColumn } of this.logsRead) {
      if (!Object.hasOwn(body, keyColumn)) continue;
      const key = this.parser.textOf(keyColumn, body[keyColumn]) as string;
      wanted.push({ entity: spelledName(this.store, column, key), column, key, isJoined: column === keyColumn, time });
    }
    return wanted;
  }

  /** Decides a payment whose entities are caught up, and adds it to their history. */
  decide(event: PaymentEvent, body: Body, sequence: number, time: number, checksUsed: number): Decision {
    const { history } = this;
    const payment = this.paymentOf(body, sequence, time);
    const decision = this.decideEvent(event, payment, { history, checksUsed });
    for (const update of paymentEvents({ sequence, payment }, decision.action)) history?.add(update);
    return decision;
  }

  private eventsOf(
    [sequence, ref, time, body, action, label, outcome, known_at]: LoggedEvent,
    entity: string,
  ): HistoryEvent[] {
    if (body === null) return [];
    const event = { sequence, payment: this.paymentOf(body, ref, time) };
    if (this.isOtherSpelling(event.payment, entity)) return [];
    return known_at === null ? paymentEvents(event, action) : [newsEvent(event, { label, outcome, known_at })];
  }

  /** The log of an address in lower case holds all its spellings, which a model that does not fold them keeps apart. */
  private isOtherSpelling({ keys }: HistoryEvent['payment'], entity: string): boolean {
    return this.historyColumns.some((column) => {
      const key = keys[column];
      return isChangedByFolding(key) && entityName(this.store, column, key) === entity;
    });
  }

  /** History reads the stored body, now and in every replay, so sealed card numbers cannot set the two apart. */
  private paymentOf(body: Body, ref: number, time: number): HistoryEvent['payment'] {
    return this.parser.paymentOf((column) => body[column], ref, time);
  }
}
