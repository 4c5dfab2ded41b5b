import { extent, indexesWhere } from '../../core/arrays.js';
import { Random } from '../../core/random.js';
import type { Run } from '../../core/run.js';
import { type Column, numbersOf, type Table, takeTableRows } from '../../core/table.js';
import { sortChunks } from '../../table/sort.js';
import { ROW } from './feed.js';

/** A row's random number, or Infinity if it is not in play. It is drawn if that is below its stratum's share. */
const LOT = ' lot';
/** 1 for a blank label. Such rows are drawn apart, or a few labels among millions of blanks would be thinned too. */
const STRATUM = ' stratum';
/** 1 for a row that is held whatever its lot. */
const PINNED = ' pinned';
const MARKS = [ROW, LOT, STRATUM, PINNED];

export interface DrawRequest {
  /** The most rows to draw of each stratum. About half as many are at least, if there are that many. */
  readonly most: number;
  readonly seed: number;
  readonly time: string | undefined;
  /** Gives a test of whether a chunk's row may be drawn. */
  inPlay(chunk: Table): (row: number) => boolean;
  /** 1 for a fraud, NaN for a blank label and otherwise 0. */
  labelsOf(chunk: Table): Float64Array;
}

export interface Draw {
  /** In input order: the drawn rows, every fraud, and the rows that mark the input's first and last times. */
  readonly table: Table;
  /** Each one's index in the input. */
  readonly inputRows: Float64Array;
  isInPlay(row: number): boolean;
  isDrawn(row: number): boolean;
  /** The chance that a row in play had of being drawn, and the same for one with a blank label. */
  readonly share: number;
  readonly blankShare: number;
  readonly totalRows: number;
  readonly rowsInPlay: number;
}

/** Samples a stream of unknown length in one pass, by halving a share whenever too many rows are held. */
export async function drawRows(chunks: AsyncIterable<Table>, request: DrawRequest, run: Run): Promise<Draw> {
  const random = new Random(request.seed);
  const shares = [1, 1];
  let held: Table[] = [];
  let drawn = [0, 0];
  let [totalRows, rowsInPlay] = [0, 0];
  const drawnTest = (table: Table) => {
    const [lots, strata] = [numbersOf(table, LOT), numbersOf(table, STRATUM)];
    return (row: number): boolean => lots[row] < shares[strata[row]];
  };
  /** Drops the rows that are no longer wanted, and counts the drawn ones. */
  const thinned = (table: Table): Table => {
    const [isDrawn, strata, pinned] = [drawnTest(table), numbersOf(table, STRATUM), numbersOf(table, PINNED)];
    const kept = indexesWhere(table.rows, (row) => isDrawn(row) || pinned[row] === 1);
    for (const row of kept) if (isDrawn(row)) drawn[strata[row]]++;
    return takeTableRows(table, kept);
  };
  for await (const chunk of chunks) {
    const marked = mark(chunk, totalRows, random, request);
    const lots = numbersOf(marked, LOT);
    totalRows += chunk.rows;
    rowsInPlay += indexesWhere(chunk.rows, (row) => lots[row] < 1).length;
    held.push(await joined([thinned(marked)], run));
    while (Math.max(...drawn) > request.most) {
      shares[drawn.indexOf(Math.max(...drawn))] /= 2;
      drawn = [0, 0];
      held = [await joined(held.map(thinned), run)];
    }
  }
  const all = await joined(held, run);
  const lots = numbersOf(all, LOT);
  return {
    table: { rows: all.rows, columns: all.columns.slice(0, -MARKS.length) },
    inputRows: numbersOf(all, ROW),
    isInPlay: (row) => lots[row] < 1,
    isDrawn: drawnTest(all),
    share: shares[0],
    blankShare: shares[1],
    totalRows,
    rowsInPlay,
  };
}

function mark(chunk: Table, firstRow: number, random: Random, { time, inPlay, labelsOf }: DrawRequest): Table {
  const marks = MARKS.map(() => new Float64Array(chunk.rows));
  const [numbers, lots, strata, pinned] = marks;
  const [isInPlay, labels] = [inPlay(chunk), labelsOf(chunk)];
  for (let row = 0; row < chunk.rows; row++) {
    numbers[row] = firstRow + row;
    lots[row] = isInPlay(row) ? random.next() : Infinity;
    strata[row] = Number(Number.isNaN(labels[row]));
    pinned[row] = Number(labels[row] === 1);
  }
  const times = time === undefined ? new Float64Array() : numbersOf(chunk, time);
  for (const end of extent(times).filter(Number.isFinite)) pinned[times.indexOf(end)] = 1;
  const added = MARKS.map((name, at): Column => ({ kind: 'number', name, values: marks[at] }));
  return { ...chunk, columns: [...chunk.columns, ...added] };
}

/** One table, which keeps none of the texts of rows that were left out. */
async function joined(tables: readonly Table[], run: Run): Promise<Table> {
  for await (const table of sortChunks(tables, ROW, run, Infinity)) return table;
  const columns = tables[0].columns.map((column) => (column.kind === 'text' ? { ...column, levels: [] } : column));
  return { rows: 0, columns };
}
