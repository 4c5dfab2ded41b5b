import { type ColumnType, knownTypeSchema, timeUnitOf } from '../../core/schema.js';
import { formatDuration, fromMilliseconds, toMilliseconds } from '../../core/time.js';
import { isYear } from '../../core/time-parts.js';
import { OUTCOME, OUTCOME_TIME } from '../../features/history/past-outcomes.js';
import { definitionOf, isDerived, ratesIn } from '../../model/computed.js';
import type { Known } from '../store/labels/known.js';
import type { StoreLayout } from '../store/models/layouts.js';
import type { Body } from '../store/payments/bodies.js';
import { asPaid, isConverted } from '../store/payments/computed-fields.js';

export const EVERY_ROW_AS_WRITTEN = {
  delimiter: ',',
  decimal: 'point',
  headerLine: 1,
  totalRows: 'keep',
  lineItems: 'keep',
  repeatedRows: 'keep',
  blankLabels: 'unknown',
} as const;

const OUTCOME_NAMES: readonly string[] = [OUTCOME.name, OUTCOME_TIME.name];

interface ExportedColumn {
  readonly header: string;
  /** How a file's reader is to take it. A derived column needs none. */
  readonly type?: ColumnType;
  cellOf(body: Body, outcome?: Known['outcome']): Body[string] | undefined;
}

/** The columns that the store fills, under the training file's names where it had them. */
export function ownColumns({ columns, roles }: StoreLayout) {
  const unused = (name: string): string =>
    columns.some((column) => column.name === name) ? unused(`${name}_live`) : name;
  return {
    id: roles.id ?? unused('id'),
    label: roles.label ?? unused('is_fraud'),
    labelTime: roles.time && (roles.labelTime ?? unused('label_time')),
  };
}

/** The rest, with the fields that no schema names, and what checkout reported of each payment. */
export function exportedColumns(
  layout: StoreLayout,
  undeclared: readonly string[],
  hasOutcomes: boolean,
): ExportedColumn[] {
  const own = Object.values(ownColumns(layout));
  const columns: ExportedColumn[] = [
    ...declaredColumns(layout),
    ...undeclared
      .filter((name) => !own.includes(name))
      .map((name) => ({ header: name, cellOf: (body: Body) => body[name] })),
  ];
  if (!hasOutcomes) return columns;
  const [name, time] = OUTCOME_NAMES;
  return [
    ...columns.filter(({ header }) => !OUTCOME_NAMES.includes(header)),
    { header: name, cellOf: (body, told) => told?.outcome ?? body[name] },
    { header: time, cellOf: (body, told) => (told ? fromMilliseconds(told.known_at, timeUnitOf(layout)) : body[time]) },
  ];
}

/** An amount goes out as it was paid, and a derived column under its definition, since cards are sealed by now. */
function declaredColumns(layout: StoreLayout): ExportedColumn[] {
  const own = Object.values(ownColumns(layout));
  const leftOut = layout.roles.leftOut.map(({ column }) => column);
  return layout.columns.flatMap((column): ExportedColumn | [] => {
    const { name, computed } = column;
    if (own.includes(name)) return [];
    if (isConverted(column)) {
      const type = computed?.inputs.find((input) => input.name === name);
      return { header: name, type, cellOf: (body) => body[asPaid(name)] ?? body[name] };
    }
    if (computed)
      return isDerived(column) ? { header: definitionOf(column) ?? name, cellOf: (body) => body[name] } : [];
    // Only its type says which table a joined column is from, and the next model must know that to take --join.
    if (leftOut.includes(name) && !column.joined) return { header: name, cellOf: (body) => body[name] };
    return { header: name, type: column, cellOf: (body) => cellOfKind(column, body[name]) };
  });
}

/** Checkout may spell a time in several ways, and nothing has checked a field that the model does not read. */
function cellOfKind({ kind, unit }: ColumnType, value: Body[string] | undefined): Body[string] | undefined {
  if (value === undefined || kind === 'text' || kind === 'label') return value;
  if (kind === 'number') return Number.isFinite(Number(value)) ? Number(value) : undefined;
  // A year may have the rest of its date beside it, and a date may be local, so those stay as they were sent.
  if (!unit && isYear(String(value))) return value;
  const time = toMilliseconds(value, unit);
  if (Number.isNaN(time)) return undefined;
  return !unit && Number.isNaN(Number(value)) ? value : fromMilliseconds(time, unit);
}

/**
 * The options with which `detect` reads the export as the service read its payments, with nothing left to a guess. Labels
 * that came as a backlog are dated by the label delay, since by their own times no training row would have one.
 */
export function detectConfig(layout: StoreLayout, transactions: string, rates: string, isBacklog: boolean) {
  const { labelTime } = ownColumns(layout);
  const undated = isBacklog && labelTime ? [labelTime] : [];
  const { amount = 'none', time = 'none', entities, leftOut, baseline } = layout.roles;
  const derive = layout.columns.flatMap((column) => definitionOf(column) ?? []);
  const types = declaredColumns(layout).flatMap(({ type }) =>
    type && type.kind !== 'label' && !type.unit ? type : [],
  );
  return {
    command: 'detect',
    files: [transactions],
    ...EVERY_ROW_AS_WRITTEN,
    ...ownColumns(layout),
    ...(undated.length > 0 && { labelTime: 'none' }),
    amount,
    time,
    timeUnit: timeUnitOf(layout),
    entity: entities.length > 0 ? entities : 'none',
    ignore: [...leftOut.map(({ column }) => column), ...(baseline ? [baseline] : []), ...undated],
    columnTypes: types.map((type) => knownTypeSchema.parse(type)),
    derive: derive.length > 0 ? derive : undefined,
    rates: ratesIn(layout.columns) && rates,
    labelDelay: layout.roles.time && formatDuration(layout.labelDelay),
  };
}
