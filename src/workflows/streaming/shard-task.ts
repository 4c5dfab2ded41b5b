import { join } from 'node:path';
import { createContext } from '../../core/context.js';
import type { Run } from '../../core/run.js';
import type { Bookmark } from '../../table/bookmarks.js';
import { findRows, type RowSearch } from '../../table/find-rows.js';
import type { Task } from '../executor.js';
import { piecesOf } from './chunks.js';
import { type DealtStretch, dealChunks } from './division/dealing.js';
import { type Gathering, gatheredChunks } from './division/gathering.js';
import { type Measuring, measurePart } from './division/measuring.js';
import type { Division } from './division/plan.js';
import type { Dealing } from './division/rounds.js';
import { type Feed, type FeedSpec, withFeed } from './feed.js';
import { shardChunks } from './shard-chunks.js';
import { newSpoolName, readSpool, writingSpool } from './spool.js';
import type { Shard, Survey } from './survey.js';
import type { Work } from './work.js';

interface ShardedRun<Settings> {
  readonly feed: FeedSpec;
  readonly survey: Survey;
  readonly folder: string;
  readonly settings: Settings;
  readonly division?: Division;
}

type Prepared<Settings, Output> = ShardedRun<Settings> & { readonly work: Work<Output> };

/** A shard with its whole history, one of the three steps where history is divided, or a search that waits in a spool. */
export type ShardItem =
  | { readonly kind: 'whole'; readonly shard: Shard }
  | ({ readonly kind: 'deal' } & Dealing)
  | ({ readonly kind: 'measure' } & Measuring)
  | ({ readonly kind: 'gather'; readonly bookmarks: readonly Bookmark[] } & Gathering)
  | { readonly kind: 'find'; readonly shard: Shard; readonly search: string };

/** Dealing gives its stretches, and any other item the name of a spool. */
export type ShardTask<Settings, Output> = Task<
  ShardedRun<Settings>,
  Prepared<Settings, Output>,
  ShardItem,
  string | DealtStretch[]
>;

export const withheldBeside = (pieces: string): string => `${pieces}-withheld`;

/** `load` gives the work from settings that survive JSON, and `reads` the files that it needs for that. */
export function shardTask<Settings, Output>(
  name: string,
  load: (settings: Settings) => Promise<Work<Output>>,
  reads: (settings: Settings) => string[] = () => [],
): ShardTask<Settings, Output> {
  return {
    name,
    paths: ({ feed, folder, settings }, item) => ({
      reads: [
        ...[feed.input, feed.past ?? [], feed.chargebacks ?? [], feed.reading.join ?? []].flat().map(String),
        ...reads(settings),
        ...spoolsRead(item).map((file) => join(folder, file)),
      ],
      writes: [folder],
    }),
    prepare: async (shared) => ({ ...shared, work: await load(shared.settings) }),
    run: runItem,
  };
}

function spoolsRead(item: ShardItem): string[] {
  if (item.kind === 'gather') return [item.stretch.file, ...item.measured];
  if (item.kind === 'find') return [item.search];
  if (item.kind !== 'measure') return [];
  return [...item.earlier, ...item.stretches].flatMap(({ file, withheld }) => [file, withheld ?? []].flat());
}

async function runItem<Settings, Output>(prepared: Prepared<Settings, Output>, item: ShardItem, run: Run) {
  const { feed: spec, survey, folder, work } = prepared;
  const [division, quiet] = [prepared.division as Division, { signal: run.signal }];
  if (item.kind === 'measure') return measurePart(division, item, folder, quiet);
  const file = newSpoolName();
  const chunksOf = (feed: Feed) => {
    if (item.kind !== 'gather') return shardChunks(feed, survey, item.shard, quiet);
    for (const bookmark of item.bookmarks) feed.source.bookmarks.add(bookmark);
    return gatheredChunks(division, item, { folder, withheld: withheldBeside(file) }, quiet);
  };
  // Rows that were dealt have their labels and their past, and a search needs neither.
  const opened =
    item.kind === 'gather' || item.kind === 'find' ? { ...spec, past: undefined, chargebacks: undefined } : spec;
  return withFeed(opened, createContext(run), async (feed): Promise<string | DealtStretch[]> => {
    if (item.kind === 'deal') return dealChunks(chunksOf(feed), division, { starts: item.starts, folder }, quiet);
    const keep = (values: AsyncIterable<unknown>) =>
      writingSpool(join(folder, file), async (spool) => {
        for await (const value of values) spool.add(value);
      });
    if (item.kind === 'find') {
      const [search] = readSpool<RowSearch>(join(folder, item.search));
      for (const bookmark of item.shard.bookmarks) feed.source.bookmarks.add(bookmark);
      await keep(findRows(feed.source, search, quiet, item.shard.rows));
    } else await keep(piecesOf(feed, survey, chunksOf(feed), work, run));
    return file;
  });
}
