import type { Context } from '../../core/context.js';
import type { Table } from '../../core/table.js';
import { formatDuration } from '../../core/time.js';
import type { RowFinder } from '../../table/find-rows.js';
import { sortChunks } from '../../table/sort.js';
import { hasColumn } from '../../table/source.js';
import { piecesOf, surveyedChunks } from './chunks.js';
import { isChained } from './division/plan.js';
import { type Fanout, fanOut, type Stream } from './fanout.js';
import { type Feed, ROW } from './feed.js';
import { type Survey, surveyFeed } from './survey.js';
import type { Piece } from './work.js';

/**
 * Hands `consume` the output of a whole feed in input order. It is the same however the feed is cut. With workers, it
 * also gets a way to have them search the input.
 */
export async function streamFeed<Settings, Output>(
  feed: Feed,
  stream: Stream<Settings, Output>,
  fanout: Fanout | undefined,
  context: Context,
  consume: (outputs: AsyncIterable<Output>, finder?: RowFinder) => Promise<void>,
): Promise<{ rows: number; counts: Record<string, number> }> {
  const { work } = stream;
  const isAlone = isChained(work.use);
  if (fanout && isAlone) {
    context.warn('Each block changes the labels that rows see within a day, so one worker scores them all.');
  }
  const survey = await surveyFeed(feed, fanout && !isAlone ? fanout.shards : 1, context);
  warnOfHistory(feed, survey, context);
  const counts = new Map<string, number>();
  let rows = 0;
  async function* tallied(pieces: AsyncIterable<Piece<Output>>): AsyncIterable<Output | Table> {
    for await (const piece of pieces) {
      if (!('rows' in piece)) {
        yield 'output' in piece ? piece.output : piece.table;
        continue;
      }
      for (const [name, count] of Object.entries(piece.counts ?? {})) counts.set(name, (counts.get(name) ?? 0) + count);
      rows += piece.rows;
      const total = survey.rows ?? Math.max(rows, feed.source.expectedRows);
      context.onProgress?.({ stage: stream.stage, done: rows, total });
    }
  }
  async function* rendered(results: AsyncIterable<Table>): AsyncIterable<Output> {
    for await (const table of sortChunks(results, ROW, context)) {
      yield* work.render(table, feed.source, { signal: context.signal });
    }
  }
  const deliver = (pieces: AsyncIterable<Piece<Output>>, finder?: RowFinder): Promise<void> =>
    consume(
      survey.isSorted ? (tallied(pieces) as AsyncIterable<Output>) : rendered(tallied(pieces) as AsyncIterable<Table>),
      finder,
    );
  if (fanout) await fanOut(feed, survey, stream, fanout, context, deliver);
  else await deliver(piecesOf(feed, survey, surveyedChunks(feed, survey, work.use, context), work, context));
  return { rows, counts: Object.fromEntries([...counts].sort(([a], [b]) => (a < b ? -1 : 1))) };
}

function warnOfHistory({ plan, schema, source, pastSource, charged }: Feed, survey: Survey, { warn }: Context): void {
  if (survey.pastUntil !== undefined) warn('--history runs on into the input. A payment that is in both counts once.');
  if (plan?.label === undefined || charged) return;
  const delay = formatDuration(plan.labelDelay ?? 0);
  const { label } = schema.roles;
  const column = label === undefined ? 'labels' : `column "${label}"`;
  const lacking = `has no ${column}, so history takes its payments as genuine after ${delay}.`;
  if (pastSource && !hasColumn(pastSource, label)) warn(`--history ${lacking}`);
  if ((survey.span ?? 0) >= (plan.labelDelay ?? 0) && !hasColumn(source, label)) warn(`The input ${lacking}`);
}
