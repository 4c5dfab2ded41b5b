import type { Context } from '../../core/context.js';
import type { Table } from '../../core/table.js';
import { formatDuration } from '../../core/time.js';
import { sortChunks } from '../../table/sort.js';
import { hasColumn } from '../../table/source.js';
import { type Fanout, fanOut, type Stream } from './fanout.js';
import { type Feed, ROW } from './feed.js';
import { type Piece, withPieces } from './observe.js';
import { type Survey, surveyFeed } from './survey.js';

/** Hands `consume` the results of a whole feed in input order. They are the same however it is cut. */
export async function streamFeed<Settings>(
  feed: Feed,
  stream: Stream<Settings>,
  fanout: Fanout | undefined,
  context: Context,
  consume: (results: AsyncIterable<Table>) => Promise<void>,
): Promise<{ rows: number; counts: Record<string, number> }> {
  const survey = await surveyFeed(feed, fanout?.shards ?? 1, context);
  warnOfHistory(feed, survey, context);
  const counts = new Map<string, number>();
  let rows = 0;
  async function* tallied(pieces: AsyncIterable<Piece>): AsyncIterable<Table> {
    for await (const piece of pieces) {
      for (const [name, count] of Object.entries(piece.counts ?? {})) counts.set(name, (counts.get(name) ?? 0) + count);
      rows += piece.table.rows;
      context.onProgress?.({
        stage: stream.stage,
        done: rows,
        total: survey.rows ?? Math.max(rows, feed.source.expectedRows),
      });
      yield piece.table;
    }
  }
  const deliver = (pieces: AsyncIterable<Piece>): Promise<void> =>
    consume(survey.isSorted ? tallied(pieces) : sortChunks(tallied(pieces), ROW, context));
  if (!fanout) await withPieces(feed, survey, survey.shards[0], stream.start(), context, deliver);
  else await fanOut(feed, survey, stream, fanout, context, deliver);
  return { rows, counts: Object.fromEntries([...counts].sort(([a], [b]) => (a < b ? -1 : 1))) };
}

function warnOfHistory({ plan, source, pastSource, charged }: Feed, survey: Survey, { warn }: Context): void {
  if (survey.pastUntil !== undefined) warn('--history runs on into the input. A payment that is in both counts once.');
  if (plan?.label === undefined || charged) return;
  const delay = formatDuration(plan.labelDelay ?? 0);
  const lacking = `has no column "${plan.label}", so history takes its payments as genuine after ${delay}.`;
  if (pastSource && !hasColumn(pastSource, plan.label)) warn(`--history ${lacking}`);
  if ((survey.span ?? 0) >= (plan.labelDelay ?? 0) && !hasColumn(source, plan.label)) warn(`The input ${lacking}`);
}
