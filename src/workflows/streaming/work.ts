import type { Run } from '../../core/run.js';
import type { Table } from '../../core/table.js';
import type { Observed } from '../../features/encode.js';
import type { Source } from '../../table/source.js';

/** Results for some rows, numbered in their `ROW` column, and counts that add up over the whole input. */
export interface Results {
  readonly table: Table;
  readonly counts?: Readonly<Record<string, number>>;
}

export type Transform = (observed: Observed, run: Run) => Promise<Results>;

/** What is done with a stream's rows, in this process or on a worker. */
export interface Work<Output> {
  /** Gives what turns one shard's rows, in time order, into results. */
  start(): Transform;
  /** Turns results, in input order, into what is written. */
  render(results: Table, source: Source, run: Run): AsyncIterable<Output>;
}

/** What a shard hands on. If its rows are in input order it renders them too, and otherwise they must be sorted first. */
export type Piece<Output> =
  | { readonly output: Output }
  | { readonly table: Table }
  | { readonly rows: number; readonly counts: Results['counts'] };
