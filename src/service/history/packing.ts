import type { ServedModel } from '../models/served-model.js';
import { insertRows, query, queryWith } from '../store/engines/engine.js';
import { entitiesIn } from '../store/entities/entities.js';
import { firstEventsIn, type LoggedEvent } from '../store/entities/events.js';
import { EVENTS_A_PACK, encodePack } from '../store/entities/packs.js';
import { readSettings, writeSetting } from '../store/settings.js';
import type { Store } from '../store/store.js';
import type { Database } from '../store/tables.js';
import type { HistoryCache } from './cache.js';

/** Only the entities of one payment in so many are looked at, which finds the busy ones at next to no cost. A prime. */
const STRIDE = 127;
/** The lock under which packs are numbered. */
const PACKING = 'packing';
const ALL_TIME = Number.MIN_SAFE_INTEGER;

/** How much one slice of the work may do, and what runs it. */
export interface Pace {
  readonly samples: number;
  readonly packs: number;
  /** To end the work early, it runs no more. */
  slice<Result>(work: () => Promise<Result>): Promise<Result | undefined>;
}

/** Packs the logs of the busy entities up to the present, and renews the packs that are stale or another model's. */
export async function packHistory(store: Store, served: ServedModel, pace: Pace): Promise<void> {
  const { cache, historyColumns: columns } = served;
  if (!cache) return;
  const packer = new Packer(store, cache, pace.packs);
  while (await pace.slice(() => packer.renewOne()));
  const { packed } = await readSettings(store.db);
  let sequence = packed && columns.every((column) => packed.columns.includes(column)) ? packed.sequence : 0;
  const first = sequence;
  let looked = sequence;
  const sampling = `select sequence, body from payments where sequence > $1 and sequence % ${STRIDE} = 0
    order by sequence limit ${pace.samples}`;
  const lookOn = async (): Promise<string[] | undefined> => {
    sequence = looked;
    const samples = await query<{ sequence: number; body: string }>(store, store.db, sampling, sequence);
    if (samples.length === 0) return undefined;
    looked = samples[samples.length - 1].sequence;
    return packer.dueAmong(samples.flatMap(({ body }) => entitiesIn(store, JSON.parse(body), columns)));
  };
  for (let due = await pace.slice(lookOn); due; due = await pace.slice(lookOn)) {
    for (const entity of due) while (await pace.slice(() => packer.extend(entity)));
  }
  if (sequence > first) await store.write([PACKING], (db) => writeSetting(db, 'packed', { columns, sequence }));
}

/** It reads and writes under the entity's lock, so that no erasure can come between. */
class Packer {
  constructor(
    private readonly store: Store,
    private readonly cache: HistoryCache,
    private readonly packsACommit: number,
  ) {}

  /** Those with enough events for another pack. */
  async dueAmong(entities: readonly string[]): Promise<string[]> {
    const { db, elements, index } = this.store;
    await index.refresh(db);
    const statement = `select value->>0 as entity from ${elements} where (select sequence from entity_events where entity = value->>0
      and sequence > (select coalesce(max(last), 0) from entity_packs where entity = value->>0)
      order by sequence limit 1 offset ${EVENTS_A_PACK - 1}) > 0`;
    const keys = Array.from(new Set(entities), (entity) => [entity]);
    return (await queryWith<{ entity: string }>(db, statement, keys)).map(({ entity }) => entity);
  }

  /** Adds packs to an entity's, and says whether more may be due. */
  extend(entity: string): Promise<boolean> {
    return this.write(entity, async (db) => {
      for (let made = 0; made < this.packsACommit; made++) {
        const events = await this.eventsUpTo(db, entity, Number.MAX_SAFE_INTEGER, EVENTS_A_PACK);
        if (events.length < EVENTS_A_PACK) return false;
        await this.add(db, entity, events);
      }
      return true;
    });
  }

  /** Says whether there was one to renew. */
  async renewOne(): Promise<boolean> {
    const { store, cache } = this;
    const statement = `select entity, last from entity_packs where format < $1
      union all select entity, last from entity_packs where format > $1 limit 1`;
    const [stale] = await query<{ entity: string; last: number }>(store, store.db, statement, cache.format);
    if (!stale) return false;
    const { entity, last } = stale;
    await this.write(entity, async (db) => {
      const { numDeletedRows } = await db
        .deleteFrom('entity_packs')
        .where('entity', '=', entity)
        .where('last', '=', last)
        .executeTakeFirst();
      const events = numDeletedRows ? await this.eventsUpTo(db, entity, last, Number.MAX_SAFE_INTEGER) : [];
      if (events.length > 0) await this.add(db, entity, events);
    });
    return true;
  }

  private write<Result>(entity: string, work: (db: Database) => Promise<Result>): Promise<Result> {
    return this.store.write([PACKING, entity], (db) => this.store.index.refresh(db).then(() => work(db)));
  }

  /** The first events that follow the entity's packs before `last`. */
  private async eventsUpTo(db: Database, entity: string, last: number, most: number): Promise<LoggedEvent[]> {
    const statement = 'select coalesce(max(last), 0) as after from entity_packs where entity = $1 and last < $2';
    const [{ after }] = await query<{ after: number }>(this.store, db, statement, entity, last);
    return firstEventsIn(this.store, db, [entity, after, ALL_TIME], most, last);
  }

  private async add(db: Database, entity: string, events: readonly LoggedEvent[]): Promise<void> {
    const { store, cache } = this;
    const numbering = 'select coalesce(max(sequence), 0) + 1 as sequence from entity_packs';
    const [{ sequence }] = await query<{ sequence: number }>(store, db, numbering);
    const [[first], [last]] = [events[0], events[events.length - 1]];
    const latest = events.reduce((later, [, , time]) => Math.max(later, time), ALL_TIME);
    const pack = {
      sequence,
      entity,
      first,
      last,
      latest,
      format: cache.format,
      events: encodePack(cache.pack(events, entity)),
    };
    await insertRows(store, db, 'entity_packs', [pack]);
  }
}
