import { extent } from '../../core/arrays.js';
import type { Context } from '../../core/context.js';
import { InputError } from '../../core/errors.js';
import { type ColumnType, type Schema, timeUnitOf } from '../../core/schema.js';
import { numbersOf, type Table, textOf } from '../../core/table.js';
import type { TimeUnit } from '../../core/time.js';
import { kindOf } from '../../table/kinds.js';
import type { ReadOptions } from '../../table/options.js';
import { epochUnit } from '../../table/roles/time-unit.js';
import { isNamed, LABEL_TIME, STEP, TIME } from '../../table/roles/vocabulary.js';
import { hasColumn, type TableInput, withSource } from '../../table/source.js';

/** When each charged-back payment's first chargeback came, by id: NaN where the file does not say. */
export type Chargebacks = ReadonlyMap<string, number>;

/** Only ids and times are used, so the other columns may hold anything. */
const NO_ROLES = { label: 'none', amount: 'none', time: 'none', entity: [], features: [] };

export async function readChargebacks(
  input: TableInput,
  ofPayments: Schema,
  options: Partial<ReadOptions>,
  context: Context,
): Promise<Chargebacks> {
  const payments = joinColumns(ofPayments);
  return withSource(input, options, context, async (source) => {
    const sameName = hasColumn(source, payments.id) ? payments.id : undefined;
    const loaded = await source.load({ ...NO_ROLES, id: sameName }, context);
    const { id = source.names.length === 1 ? source.names[0] : undefined } = loaded.schema.roles;
    if (id === undefined) {
      throw new InputError(
        `The chargeback file has no column "${payments.id}".`,
        'Give that name to the column of payment ids.',
      );
    }
    const dated = timeColumns(loaded.table, timeUnitOf(ofPayments)).filter(({ name }) => name !== id);
    if (dated.length === 0) {
      context.warn('The chargeback file has no times, so each counts as known after the label delay.');
    }
    const table = await source.read([{ name: id, kind: 'text' }, ...dated], context);
    const times = dated.map(({ name }) => numbersOf(table, name));
    const { codes, levels } = textOf(table, id);
    const known = new Map<string, number>();
    for (const [row, code] of codes.entries()) {
      // Where the payment's own time is repeated beside the chargeback's, the latest is when it became known.
      const [, latest] = extent(times.map((column) => column[row]));
      const earlier = known.get(levels[code]) ?? Number.NaN;
      if (code >= 0 && !(earlier <= latest)) known.set(levels[code], Number.isFinite(latest) ? latest : earlier);
    }
    // A bare list of ids has no header, and its first line is one of them.
    if (source.names.length === 1 && !sameName && /\d/.test(id)) known.set(id, Number.NaN);
    for (const warning of source.warnings) context.warn(warning);
    return known;
  });
}

/** Dates with a wrong cell among them are included, so that reading them names it. Counts are in the payments' unit. */
function timeColumns({ rows, columns }: Table, paymentUnit: TimeUnit | undefined): ColumnType[] {
  return columns.flatMap((column): ColumnType[] => {
    const { name } = column;
    if (column.kind !== 'number') {
      return column.kind !== 'text' || kindOf(column.levels, rows) === 'time' ? [{ name, kind: 'time' }] : [];
    }
    const unit = epochUnit(extent(column.values)[1]) ?? paymentUnit;
    return unit && isNamed(name, [...TIME, ...LABEL_TIME, ...STEP]) ? [{ name, kind: 'time', unit }] : [];
  });
}

export function joinColumns({ roles: { id, time } }: Schema): { id: string; time: string } {
  if (id !== undefined && time !== undefined) return { id, time };
  const role = id === undefined ? 'id' : 'time';
  throw new InputError(
    `Chargebacks cannot be joined to payments that have no ${role}.`,
    `Name its column with --${role}.`,
  );
}
