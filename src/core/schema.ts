import * as z from 'zod';
import { type Rates, ratesSchema } from './rates.js';
import { type TimeUnit, timeUnitSchema } from './time.js';

const givenColumnSchema = z.object({
  name: z.string(),
  kind: z.enum(['number', 'text', 'time', 'label']),
  /** What a time column counts in, when it holds numbers rather than dates. */
  unit: timeUnitSchema.optional(),
  /** How the time of day beside a date is written, when it is a bare number. */
  clock: z.enum(['fraction', 'hhmm', 'hhmmss', 'seconds']).optional(),
  /** The column that names the zone of a time that has none. */
  zone: z.string().optional(),
  /** The column that says whether an unsigned amount is a debit or a credit. */
  direction: z.string().optional(),
  /** Its e-mail addresses are read in lower case, so that each is one entity. Format 1 takes them exactly. */
  foldsCase: z.literal(true).optional(),
  /** How a label column was read, where the user had to say. Later files are read the same way. */
  blankLabels: z.literal('genuine').optional(),
  fraudValues: z.array(z.string()).optional(),
  /** Where a joined column came from: which of the tables, its name there, and the key on both sides. */
  joined: z.object({ place: z.int(), column: z.string(), from: z.string(), to: z.string() }).optional(),
});

/** How a file's column is read, for a caller that knows and need not have it guessed. */
export const knownTypeSchema = givenColumnSchema
  .pick({ name: true, clock: true, zone: true, direction: true, joined: true })
  .extend({ kind: z.enum(['number', 'text', 'time']) });

/** How a column is worked out. The inputs of a conversion are the amount, its currency and, for dated rates, the time. */
export type Computation = { inputs: ColumnType[] } & ({ expression: string } | { rates: Rates });

/** All that it takes to get a column, from a file or from a live transaction. */
export interface ColumnType extends z.output<typeof givenColumnSchema> {
  computed?: Computation;
  /** For a processor's converted amount: how to get it where a live payment lacks it. */
  estimate?: Computation;
}

const inputs = z.lazy(() => z.array(columnTypeSchema).min(1));

const computation = z.union([z.object({ inputs, expression: z.string() }), z.object({ inputs, rates: ratesSchema })]);

export const columnTypeSchema: z.ZodType<ColumnType> = givenColumnSchema.extend({
  computed: computation.optional(),
  estimate: computation.optional(),
});

export const rolesSchema = z.object({
  label: z.string().optional(),
  amount: z.string().optional(),
  time: z.string().optional(),
  id: z.string().optional(),
  /** Cards, customers, merchants, devices: text columns whose values have a history. */
  entities: z.array(z.string()),
  /** When each row's label became known. */
  labelTime: z.string().optional(),
  /** An existing system's verdicts, read like a label, or its scores. */
  baseline: z.string().optional(),
  /** The column that says which payments were declined, its values that do, and whether those get labels all the same. */
  declined: z.object({ column: z.string(), values: z.array(z.string()), areJudged: z.boolean().optional() }).optional(),
  /** The number and category columns that a model may learn from. */
  features: z.array(z.string()),
  /** Time columns beside `time` (a sign-up date, say), of which only gaps may be learned from. */
  otherTimes: z.array(z.string()),
  /** Every column with no role, and why. */
  leftOut: z.array(z.object({ column: z.string(), reason: z.string() })),
});

export type Roles = z.output<typeof rolesSchema>;

/** What each column of an input is, and what it is for. */
export interface Schema {
  readonly columns: readonly ColumnType[];
  readonly roles: Roles;
  /** Whether the time column holds numbers whose unit nothing settles. */
  readonly isTimeUnitGuessed?: boolean;
  /** The sign of a debit, where the amounts' own cells are marked CR or DR. */
  readonly debitSign?: 1 | -1;
}

/** What the time column counts in, if it holds numbers. */
export function timeUnitOf({ columns, roles }: Schema): TimeUnit | undefined {
  return columns.find(({ name }) => name === roles.time)?.unit;
}
