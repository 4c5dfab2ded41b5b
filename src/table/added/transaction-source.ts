import type { Context } from '../../core/context.js';
import type { Schema } from '../../core/schema.js';
import type { ReadOptions } from '../options.js';
import { closingAfter, openSource, type Source, type TableInput } from '../source.js';
import { AddedCells } from './added-cells.js';
import { foldColumns, withAddressesFolded } from './folded-case.js';
import { Joins } from './joins.js';
import { planAdditions } from './loading.js';
import { type AdditionOptions, joinInputs, sideReading } from './options.js';
import { Pass } from './reading.js';

export type SourceOptions = Partial<ReadOptions> & AdditionOptions;

/**
 * Opens transactions as a source that has their joined and derived columns too, and their amounts converted. `load`
 * makes those from the options. Afterwards each one's type says how, so a model needs only the joined tables again.
 */
export async function openTransactions(input: TableInput, options: SourceOptions, context: Context): Promise<Source> {
  const main = await openSource(input, options, context);
  const tables: Source[] = [];
  const close = async (): Promise<void> => {
    await Promise.all([main, ...tables].map((source) => source.close()));
  };
  try {
    const reading = sideReading(options);
    for (const table of joinInputs(options)) tables.push(await openSource(table, reading, { signal: context.signal }));
    const joins = new Joins(main, tables, options.joinKey);
    const addedCells = new AddedCells(main, joins);
    return {
      ...main,
      load: async (roles, run, mostRows) =>
        withAddressesFolded(await main.load(roles, run, mostRows, await planAdditions(main, joins, options, context))),
      skipRepeats: (schema, seen, run) => main.skipRepeats(withOwnRoles(schema, main), seen, run),
      async *chunks(types, run = context, range = {}) {
        const pass = await Pass.plan(main, joins, types, run);
        for await (const chunk of main.chunks(pass.own, run, range)) {
          yield foldColumns(await pass.complete(chunk, range.from), types);
        }
        if (!range.from) pass.reportMatches(context);
      },
      async read(types, run = context, mostRows = Infinity) {
        const pass = await Pass.plan(main, joins, types, run);
        const table = await pass.complete(await main.read(pass.own, run, mostRows));
        pass.reportMatches(context);
        return foldColumns(table, types);
      },
      async cells(rows, run = context, added = []) {
        const own = await main.cells(rows, run);
        if (added.length === 0) return own;
        const more = await addedCells.read(rows, added, run);
        return own.map((cells, at) => [...cells, ...more[at]]);
      },
      close: () => addedCells.close().finally(close),
    };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Whether two rows are the same payment shows in their own columns. */
function withOwnRoles(schema: Schema, { names }: Source): Schema {
  const own = (some: readonly (string | undefined)[]): string[] => names.filter((name) => some.includes(name));
  const { amount, entities, features } = schema.roles;
  return {
    ...schema,
    roles: { ...schema.roles, amount: own([amount])[0], entities: own(entities), features: own(features) },
  };
}

/** Opens transactions for the length of `work`. */
export async function withTransactionSource<Result>(
  input: TableInput,
  options: SourceOptions,
  context: Context,
  work: (source: Source) => Promise<Result>,
): Promise<Result> {
  return closingAfter(await openTransactions(input, options, context), work);
}
