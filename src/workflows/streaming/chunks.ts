import { tmpdir } from 'node:os';
import { streamInWorkspace } from '../../compute/parallel.js';
import { keepWhere } from '../../core/arrays.js';
import type { Run } from '../../core/run.js';
import type { Chunk } from '../../engine/chunk.js';
import { Scratch } from '../../table/scratch.js';
import { dealChunks } from './division/dealing.js';
import { gatheredChunks } from './division/gathering.js';
import { measurePart } from './division/measuring.js';
import { type Schedule, scheduleDivision } from './division/plan.js';
import { measuredRounds, type Steps } from './division/rounds.js';
import type { Feed } from './feed.js';
import { shardChunks } from './shard-chunks.js';
import { newSpoolName } from './spool.js';
import { type Cuts, type Survey, surveyFeed } from './survey.js';
import type { HistoryUse, Piece, Work } from './work.js';

/** The pieces of some chunks, as they are worked out. */
export function piecesOf<Output>(
  feed: Feed,
  { isSorted }: Survey,
  chunks: AsyncIterable<Chunk>,
  work: Work<Output>,
  { signal }: Run,
): AsyncIterable<Piece<Output>> {
  return streamInWorkspace(async function* (space) {
    const transform = work.start(space, feed);
    for await (const chunk of chunks) {
      const { table, counts } = await transform(chunk, { signal });
      if (table.rows === 0) continue;
      if (!isSorted) yield { table };
      else for await (const output of work.render(table, feed.source, { signal })) yield { output };
      yield { rows: table.rows, counts };
    }
  });
}

/** A whole feed, in time order where that matters. */
export async function* feedChunks(feed: Feed, use: HistoryUse, stage: string, run: Run): AsyncIterable<Chunk> {
  const survey = await surveyFeed(feed, 1, run);
  let done = 0;
  for await (const chunk of surveyedChunks(feed, survey, use, run)) {
    yield chunk;
    done += chunk.own.length;
    const rows = survey.rows ?? Math.max(done, feed.source.expectedRows);
    run.onProgress?.({ stage, done, total: Math.round(rows * (use.share ?? 1)) });
  }
}

/** The same once it is surveyed. Where history would not fit in the feed's memory, the chunks come measured. */
export async function* surveyedChunks(
  feed: Feed,
  survey: Survey & Cuts,
  use: HistoryUse,
  run: Run,
): AsyncIterable<Chunk> {
  const schedule = await scheduleDivision(feed, survey, use, { workers: 1, folder: tmpdir() });
  async function* chunks(): AsyncIterable<Chunk> {
    const { isWanted } = use;
    for await (const chunk of shardChunks(feed, survey, survey.shards[0], { signal: run.signal })) {
      yield isWanted ? { ...chunk, own: keepWhere(chunk.own, (row) => isWanted(chunk.inputRows[row])) } : chunk;
    }
  }
  yield* schedule ? dividedChunks(reporting(chunks(), survey.rows ?? 0, run), schedule, run) : chunks();
}

async function* reporting(chunks: AsyncIterable<Chunk>, total: number, run: Run): AsyncIterable<Chunk> {
  let done = 0;
  for await (const chunk of chunks) {
    yield chunk;
    done += chunk.table.rows;
    run.onProgress?.({ stage: 'Dividing history', done: Math.min(done, total), total });
  }
}

async function* dividedChunks(chunks: AsyncIterable<Chunk>, schedule: Schedule, run: Run): AsyncIterable<Chunk> {
  const { division } = schedule;
  const scratch = new Scratch();
  try {
    const folder = scratch.folder();
    const steps: Steps = {
      deal: async ([{ starts }]) => [await dealChunks(chunks, division, { starts, folder }, run)],
      async measure(items) {
        const files: string[] = [];
        for (const item of items) {
          files.push(await measurePart(division, item, folder, { signal: run.signal }));
          run.onProgress?.({ stage: 'Measuring history', done: files.length, total: items.length });
        }
        return files;
      },
    };
    for await (const { items, decided } of measuredRounds(schedule, folder, steps)) {
      const withheld = items.map(newSpoolName);
      for (const [at, item] of items.entries()) {
        yield* gatheredChunks(division, item, { folder, withheld: withheld[at] }, run);
      }
      decided(withheld);
    }
  } finally {
    scratch.remove();
  }
}
