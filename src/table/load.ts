import { extent } from '../core/arrays.js';
import { InputError } from '../core/errors.js';
import type { Run } from '../core/run.js';
import type { ColumnType, Schema } from '../core/schema.js';
import type { Column, Table } from '../core/table.js';
import { epochUnit, TIME_UNITS, type TimeUnit } from '../core/time.js';
import type { Warn } from './block.js';
import { toTimes, type WantedColumn } from './column-reader.js';
import { type Glimpse, glimpse, kindOf } from './kinds.js';
import { columnFinder } from './names.js';
import type { RoleOptions } from './options.js';
import { expectedRows, type Input, noRows, readWhole } from './read.js';
import { assignRoles } from './roles/assign.js';
import { fillBlanksOfDisputes } from './roles/blank-labels.js';
import { timePartsOf, typesWithCompanions } from './roles/companions.js';
import { type Declaring, withDeclaredRoles } from './roles/declared.js';
import { bindRoles, type GivenRoles } from './roles/given.js';
import { estimateOfConverted } from './roles/implied-rates.js';
import { planColumns, type RolePlan } from './roles/plan.js';
import { rolesMoved, withSameness } from './roles/sameness.js';
import { evidentUnit, guessTimeUnit } from './roles/time-unit.js';
import { warnOfUnreadRoles } from './roles/unread.js';
import { debitSignIn } from './spelling/numbers.js';

export interface TypedTable {
  readonly table: Table;
  readonly columns: readonly ColumnType[];
}

/** Columns that the input does not hold, which take their roles beside its own. */
export interface Additions {
  /** The input's names, and then theirs. */
  readonly names: readonly string[];
  /** Whether the amount is converted to one currency. */
  readonly converts: boolean;
  addTo(loaded: TypedTable, plan: RolePlan, given: GivenRoles, isWhole: boolean): Promise<TypedTable>;
}

/** Reads every row of every column, and says what each column is and what it is for. */
export async function load(
  input: Input,
  options: Partial<RoleOptions> & Declaring & { readonly chargebacks?: unknown },
  warn: Warn,
  run: Run,
  additions?: Additions,
): Promise<{ table: Table; schema: Schema }> {
  const glimpses = await glimpseColumns(input);
  const { names } = additions ?? input.parts[0];
  const given = bindRoles(withDeclaredRoles(options, names, warn), { ...input.parts[0], names });
  const { plan, table: planned } = await planAndRead(input, glimpses, given, options.timeUnit !== undefined, warn, run);
  warnOfUnreadRoles(glimpses, plan, options.chargebacks ? { ...given, label: null } : given, warn);
  const qualified = typesWithCompanions(planned, plan, given, warn);
  const again = qualified.length > 0 ? (await readWhole(input, qualified, run)).columns : [];
  const { rows } = planned;
  const asRead = planned.columns.map((column) => again.find(({ name }) => name === column.name) ?? column);
  const units = timeUnits(asRead, plan, options.timeUnit, warn);
  const isTimeUnitGuessed = asRead.some(
    (column) =>
      column.name === plan.time &&
      column.kind === 'number' &&
      !(options.timeUnit ?? evidentUnit(column.name, extent(column.values)[1])),
  );
  const columns = asRead.map((column): Column => {
    const unit = units.get(column.name);
    if (!unit || column.kind === 'text') return column;
    toTimes(column.values, TIME_UNITS[unit]);
    return { ...column, kind: 'time' };
  });
  const { fraudValues } = given;
  const areBlanksGenuine = input.options.blankLabels
    ? input.options.blankLabels === 'genuine'
    : fraudValues && plan.label && fillBlanksOfDisputes({ rows, columns }, plan.label, warn);
  const types = columns.map(({ name, kind }): ColumnType => {
    if (units.has(name)) return { name, kind, unit: units.get(name) };
    const { joined } = given.types.get(name) ?? {};
    if (name !== plan.label)
      return qualified.find((type) => type.name === name) ?? { name, kind, ...(joined && { joined }) };
    return { name, kind, ...(fraudValues && { fraudValues }), ...(areBlanksGenuine && { blankLabels: 'genuine' }) };
  });
  const own = { table: { rows, columns }, columns: types };
  const { table, columns: allTypes } = (await additions?.addTo(own, plan, given, rows !== input.mostRows)) ?? own;
  const timeParts = [...plan.timeParts, ...qualified.flatMap((type) => timePartsOf(type, table))];
  const added = allTypes.filter(({ name }) => !input.parts[0].names.includes(name)).map(({ name }) => name);
  const shareSeen = rows === input.mostRows ? Math.min(1, rows / expectedRows(input)) : 1;
  const roles = assignRoles(
    table,
    { ...plan, timeParts, added, shareSeen, isConverted: additions?.converts },
    given,
    warn,
  );
  const estimate =
    plan.amount && !additions?.converts
      ? estimateOfConverted(table, { columns: allTypes, roles }, plan.amount)
      : undefined;
  const finalTypes = allTypes.map((type) => (estimate && type.name === roles.amount ? { ...type, estimate } : type));
  const debitSign = debitSignIn(glimpses.find(({ name }) => name === roles.amount)?.cells ?? []);
  const found = { ...(isTimeUnitGuessed && { isTimeUnitGuessed }), ...(debitSign && { debitSign }) };
  return { table, schema: { columns: finalTypes, roles, ...found } };
}

/** Roles are planned from the first rows. One whose column proves empty or constant goes to the next likeliest. */
async function planAndRead(
  input: Input,
  glimpses: readonly Glimpse[],
  given: GivenRoles,
  hasTimeUnit: boolean,
  warn: Warn,
  run: Run,
): Promise<{ plan: RolePlan; table: Table }> {
  const first = planColumns(glimpses, given, hasTimeUnit);
  const table = await readAndCorrect(input, first, given, run);
  const plan = planColumns(withSameness(glimpses, table), given, hasTimeUnit);
  return rolesMoved(first, plan, warn)
    ? { plan, table: await readAndCorrect(input, plan, given, run) }
    : { plan: first, table };
}

async function glimpseColumns(input: Input): Promise<Glimpse[]> {
  const { names } = input.parts[0];
  for (const part of input.parts) {
    const find = columnFinder(part.names, part.title);
    for await (const block of part.blocks()) return names.map((name) => glimpse(block, find(name), name));
  }
  throw noRows(input);
}

/** Kinds are guessed from the first rows. A column whose later rows say otherwise is judged whole, and read again. */
async function readAndCorrect(
  input: Input,
  { types, labelTime }: RolePlan,
  given: GivenRoles,
  run: Run,
): Promise<Table> {
  const failures = new Map<string, InputError>();
  const { rows, columns: first } = await readWhole(input, types, run, failures);
  for (const { name, isGuess } of types) if (!isGuess && failures.has(name)) throw failures.get(name);
  const columns = new Map(first.map((column) => [column.name, column]));
  const readAgain = async (wanted: WantedColumn[]): Promise<void> => {
    failures.clear();
    if (wanted.length === 0) return;
    const again = await readWhole(input, wanted, run, failures);
    for (const column of again.columns) if (!failures.has(column.name)) columns.set(column.name, column);
  };
  await readAgain([...failures.keys()].map((name) => ({ name, kind: 'text' })));
  await readAgain(
    types.flatMap(({ name, isGuess }) => {
      const column = columns.get(name);
      const kind = isGuess && column?.kind === 'text' ? kindOf(column.levels, rows) : 'text';
      return kind === 'text' ? [] : [{ name, kind }];
    }),
  );
  // A column that nothing will use may hold anything, and stays text.
  const isUsed = (name: string): boolean =>
    name === labelTime || (given.features?.includes(name) ?? !given.ignore.includes(name));
  for (const [name, error] of failures) if (isUsed(name)) throw error;
  if (labelTime && columns.get(labelTime)?.kind === 'text') {
    await readWhole(input, [{ name: labelTime, kind: 'time' }], run);
  }
  return { rows, columns: [...columns.values()] };
}

/** The unit of the time and the label time, where they hold numbers. */
function timeUnits(
  columns: readonly Column[],
  plan: RolePlan,
  given: TimeUnit | undefined,
  warn: Warn,
): Map<string, TimeUnit> {
  const units = new Map<string, TimeUnit>();
  let unit = given;
  let isSince1970 = false;
  for (const name of [plan.time, plan.labelTime]) {
    const column = columns.find((other) => other.name === name);
    if (column?.kind !== 'number') continue;
    const epoch = epochUnit(extent(column.values)[1]);
    // Two systems may count from 1970 in different units.
    unit = (isSince1970 && epoch) || (unit ?? guessTimeUnit(column.name, column.values, warn));
    isSince1970 = unit === epoch;
    units.set(column.name, unit);
  }
  if (given && !plan.time) {
    throw new InputError('--time-unit is given, but no column is the time.', 'Name it with --time.');
  }
  return units;
}
