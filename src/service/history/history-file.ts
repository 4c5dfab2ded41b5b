import { sumOver } from '../../core/arrays.js';
import type { ColumnType } from '../../core/schema.js';
import { numbersOf } from '../../core/table.js';
import { hashKey } from '../../features/history/layout.js';
import { columnsOfPlan } from '../../features/history/plan.js';
import { givenColumns, isDerived } from '../../model/computed.js';
import { hasColumn, type Source } from '../../table/source.js';
import type { ServedModel } from '../models/served-model.js';
import type { StoreLayout } from '../store/models/layouts.js';
import { asSpelled, tidied } from '../store/payments/bodies.js';
import { writeSetting } from '../store/settings.js';
import type { Store } from '../store/store.js';

/** What one pass over a history file has found. It holds none of the file but its times. */
export interface HistoryFile {
  readonly source: Source;
  readonly types: readonly ColumnType[];
  /** All 0 where the model knows no time. */
  readonly times: Float64Array;
  /** The `hashId` of each id that several rows have. */
  readonly repeatedIds: ReadonlySet<number>;
  /** Where a row has no id: the columns that stand in for one. */
  readonly idColumns?: readonly ColumnType[];
}

export const hashId = (id: string | undefined): number => hashKey(id && tidied(id));

/** Reads every cell, so that a bad one is refused before any row is stored. */
export async function surveyHistoryFile(store: Store, served: ServedModel, source: Source): Promise<HistoryFile> {
  const { columns, roles, history } = served.model;
  const needed = [roles.time, ...(history ? columnsOfPlan({ ...history, gaps: [] }) : [])];
  const wanted = columns.filter(({ name }) => needed.includes(name) || hasColumn(source, name));
  // The amount is stored as paid too, so it is read that way, and converted here only to name a row with no rate.
  const converted = wanted.filter((type) => type.computed && !isDerived(type));
  if (converted.length > 0) for await (const _ of source.chunks(converted));
  const types = [...givenColumns(wanted), ...wanted.filter(isDerived)].map(asSpelled);
  const [times, hashes]: Float64Array[][] = [[], []];
  let lacksIds = false;
  for await (const chunk of source.chunks(types)) {
    times.push(roles.time === undefined ? new Float64Array(chunk.rows) : numbersOf(chunk, roles.time));
    const ids = chunk.columns.find(({ name }) => name === roles.id);
    lacksIds ||= ids?.kind !== 'text' || ids.codes.includes(-1);
    if (ids?.kind === 'text') hashes.push(Float64Array.from(ids.codes, (code) => hashId(ids.levels[code])));
  }
  const sorted = joined(hashes).sort();
  return {
    source,
    types,
    times: joined(times),
    repeatedIds: new Set(sorted.filter((hash, at) => hash === sorted[at - 1])),
    idColumns: lacksIds ? await idColumnsOf(store, served.layout, types) : undefined,
  };
}

function joined(parts: readonly Float64Array[]): Float64Array {
  const all = new Float64Array(sumOver(parts, ({ length }) => length));
  let filled = 0;
  for (const part of parts) {
    all.set(part, filled);
    filled += part.length;
  }
  return all;
}

/**
 * The columns whose values stand in for the id that a history file lacks. The first such file settles them, so that a
 * row keeps its id under any later model.
 */
function idColumnsOf(store: Store, { roles }: StoreLayout, present: readonly ColumnType[]) {
  const unfit = [roles.id, roles.label, roles.labelTime, ...roles.leftOut.map(({ column }) => column)];
  return store.write('all', async (db, { historyIdColumns }) => {
    if (historyIdColumns) return historyIdColumns;
    const columns = present.filter(({ name }) => !unfit.includes(name));
    await writeSetting(db, 'historyIdColumns', columns);
    return columns;
  });
}
