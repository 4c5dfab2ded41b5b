import { writeFile } from 'node:fs/promises';
import { range } from '../core/arrays.js';
import { type Run, splitRun } from '../core/run.js';
import { type Table, textOf } from '../core/table.js';
import type { Alert } from '../model/alerts.js';
import type { FraudModel } from '../model/model.js';
import { Scratch } from '../table/scratch.js';
import { sortChunks } from '../table/sort.js';
import type { Source, TableInput } from '../table/source.js';
import { type ScoreOptions, type ScoreWriter, type Scoring, scoreTransactions } from '../workflows/score.js';
import { readSpool, writeSpool } from '../workflows/streaming/spool.js';
import type { PathOf } from './folder.js';
import { filesOf, type OutputOptions, PRIVATE, writeOutput } from './output.js';
import { alertLines, alertsHeader, SCORES_HEADER, scoreLines } from './scored-rows.js';

/** A line of alerts.csv is a large cell, so few are sorted in memory at once. */
const SORTED_CELLS = 2 ** 18;

/** Scores a file, several files or an array of objects with a model or a model file. With `out`, writes its files. */
export async function scoreFiles(
  model: FraudModel | string,
  input: TableInput,
  { out, ...options }: ScoreOptions & OutputOptions = {},
): Promise<Scoring> {
  if (out === undefined) return scoreTransactions(model, input, options, drain);
  const files = filesOf([model, ...filesOf(input)]);
  const output = { command: 'score', files, options, names: ['alerts.csv', 'scores.csv'] };
  const [run] = splitRun(options);
  return writeOutput(out, output, (pathOf) =>
    scoreTransactions(model, input, { ...options, out }, writerTo(pathOf, run)),
  );
}

async function drain(chunks: AsyncIterable<unknown>): Promise<void> {
  for await (const _ of chunks);
}

/** Alerts wait on disk for their cells and their order, since there may be millions. */
function writerTo(pathOf: PathOf, run: Run): ScoreWriter {
  return async (chunks, model, source) => {
    const scratch = new Scratch();
    try {
      const spool = scratch.newPath();
      const rows: number[] = [];
      await writeFile(pathOf('scores.csv'), SCORES_HEADER);
      async function* alertsAfterScores(): AsyncIterable<readonly Alert[]> {
        for await (const { scores, isAlert, firstRow, alerts } of chunks) {
          await writeFile(
            pathOf('scores.csv'),
            scoreLines(scores, isAlert, () => 'all', firstRow),
            { flag: 'a' },
          );
          for (const { row } of alerts) rows.push(row - 1);
          if (alerts.length > 0) yield alerts;
        }
      }
      await writeSpool(spool, alertsAfterScores());
      const lines = unsortedLines(model, readSpool(spool), source.eachRow(rows, run));
      await writeFile(pathOf('alerts.csv'), alertsText(model, source, lines, run), PRIVATE);
    } finally {
      scratch.remove();
    }
  };
}

async function* unsortedLines(
  model: FraudModel,
  batches: AsyncIterable<readonly Alert[]>,
  cells: AsyncIterable<string[]>,
): AsyncIterable<Table> {
  const reader = cells[Symbol.asyncIterator]();
  try {
    for await (const alerts of batches) {
      const levels: string[] = [];
      for (const alert of alerts) levels.push(...alertLines(model, [alert], [(await reader.next()).value]));
      const key = (name: string, of: (alert: Alert) => number) => ({
        kind: 'number' as const,
        name,
        values: Float64Array.from(alerts, of),
      });
      const columns = [
        key('minus urgency', ({ urgency }) => -urgency),
        key('unblocked', ({ action }) => Number(action !== 'block')),
      ];
      yield {
        rows: alerts.length,
        columns: [...columns, { kind: 'text', name: 'line', codes: range(alerts.length), levels }],
      };
    }
  } finally {
    await reader.return?.();
  }
}

/** The sorts are stable, so this is the order of `byUrgency`. Only a rule can block. */
async function* alertsText(model: FraudModel, source: Source, lines: AsyncIterable<Table>, run: Run) {
  yield alertsHeader(model, source.names);
  const urgent = sortChunks(lines, 'minus urgency', run, SORTED_CELLS);
  for await (const table of model.rules.length > 0 ? sortChunks(urgent, 'unblocked', run, SORTED_CELLS) : urgent) {
    const { codes, levels } = textOf(table, 'line');
    yield Array.from(codes, (code) => levels[code]).join('');
  }
}
