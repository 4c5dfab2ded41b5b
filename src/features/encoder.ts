import * as z from 'zod';
import { unguarded } from '../core/canonical-text.js';
import { lowerBound } from '../core/lower-bound.js';
import { DAY, HOUR, WEEK } from '../core/time.js';
import { applyScaling } from './scalers.js';

const numberEncodingSchema = z.object({
  kind: z.literal('number'),
  /** The input column, or the history feature, that it reads. */
  column: z.string(),
  /** Which column of the history features it reads, if not an input column. */
  history: z.int().min(0).optional(),
  derive: z.enum([
    'value',
    'log',
    'relative-log',
    'roundness',
    'hour',
    'hour-sine',
    'hour-cosine',
    'weekday',
    'weekday-sine',
    'weekday-cosine',
  ]),
  /** The median of the training rows before `derive`, which reasons compare with. */
  typical: z.number(),
  /** What stands for a missing value, after `derive`. Absent for methods that learn where missing values go. */
  fill: z.number().optional(),
  centre: z.number(),
  spread: z.number().positive(),
  /** For an imported model, ascending: the feature is how many lie below the value, which float32 might round past one. */
  cuts: z.array(z.number()).optional(),
});

const categoryEncodingSchema = z
  .object({
    /** Either a column for each level, or one column of codes. Rare, unseen and missing values share the last of them. */
    kind: z.enum(['one-hot', 'code']),
    column: z.string(),
    levels: z.array(z.string()),
    /** For an imported model's codes: several columns, each with its own code for every level and for any other value. */
    groups: z.array(z.array(z.int().min(0))).optional(),
  })
  .refine(
    ({ kind, levels, groups }) =>
      !groups || (kind === 'code' && groups.every(({ length }) => length === levels.length + 1)),
  );

const statisticEncodingSchema = z
  .object({
    /** A level's `rate` of fraud as a multiple of the overall one, or the `ratio` of the row's amount to the level's median one. */
    kind: z.enum(['rate', 'ratio']),
    column: z.string(),
    /** For card numbers: the levels are their first so many digits, which name the issuer. */
    digits: z.int().min(1).max(6).optional(),
    /** For a ratio: the amount's column. */
    amount: z.string().optional(),
    levels: z.array(z.string()),
    /** For each level, and lastly for any other value. */
    values: z.array(z.number()),
  })
  .refine(({ kind, amount, levels, values }) => values.length === levels.length + 1 && (kind === 'ratio') === !!amount);

export const encoderSchema = z.array(z.union([numberEncodingSchema, categoryEncodingSchema, statisticEncodingSchema]));

export type NumberEncoding = Readonly<z.output<typeof numberEncodingSchema>>;
export type CategoryEncoding = Readonly<z.output<typeof categoryEncodingSchema>>;
export type StatisticEncoding = Readonly<z.output<typeof statisticEncodingSchema>>;
export type Encoding = NumberEncoding | CategoryEncoding | StatisticEncoding;
/** How columns become a matrix: each encoding fills the next `widthOf` columns. */
export type Encoder = readonly Encoding[];

export function isStatistic(encoding: Encoding): encoding is StatisticEncoding {
  return encoding.kind === 'rate' || encoding.kind === 'ratio';
}

export function widthOf(encoding: Encoding): number {
  if (encoding.kind === 'code') return encoding.groups?.length ?? 1;
  return encoding.kind === 'one-hot' ? encoding.levels.length + 1 : 1;
}

/** Each encoding with the matrix columns that it fills. */
export function layoutOf(encoder: Encoder): { encoding: Encoding; from: number; to: number }[] {
  let to = 0;
  return encoder.map((encoding) => {
    const from = to;
    to += widthOf(encoding);
    return { encoding, from, to };
  });
}

export function encodedWidth(encoder: Encoder): number {
  return layoutOf(encoder).at(-1)?.to ?? 0;
}

/** A name for each column of the matrix. */
export function featureNames(encoder: Encoder): string[] {
  return encoder.flatMap((encoding) => {
    const { column } = encoding;
    if (encoding.kind === 'number') return encoding.derive === 'value' ? column : `${encoding.derive}(${column})`;
    if (isStatistic(encoding)) {
      if (encoding.kind === 'ratio') return `ratio(${encoding.amount}, ${column})`;
      return `fraud-rate(${encoding.digits ? `first ${encoding.digits} digits of ` : ''}${column})`;
    }
    if (encoding.kind === 'code') return new Array<string>(widthOf(encoding)).fill(column);
    return [...encoding.levels, '(other)'].map((level) => `${column}=${level}`);
  });
}

/** For each column of the matrix, how many codes it can hold, or 0 for a number. */
export function categoryCounts(encoder: Encoder): number[] {
  return encoder.flatMap((encoding) =>
    encoding.kind === 'code' ? encoding.levels.length + 1 : new Array<number>(widthOf(encoding)).fill(0),
  );
}

const signedLog = (value: number): number => (value < 0 ? -Math.log1p(-value) : Math.log1p(value));
const shareOf = (time: number, period: number): number => time / period - Math.floor(time / period);
/** 1 January 1970 was a Thursday, and weekdays count from Monday. */
const weekdayOf = (time: number): number => Math.floor(shareOf(Math.floor(time / DAY) * DAY + 3.5 * DAY, WEEK) * 7);

/** An amount is round from this many zeros. */
export const ROUND_ZEROS = 3;

/** The zeros that an amount ends in, written with two decimals: 0 for 19.99, and 4 for 500. */
function trailingZeros(amount: number): number {
  if (!Number.isFinite(amount)) return Number.NaN;
  const cents = Math.round(Math.abs(amount) * 100);
  let zeros = 0;
  for (let step = 10; step <= cents && cents % step === 0; step *= 10) zeros++;
  return zeros;
}

export function derive(how: NumberEncoding['derive'], value: number, typical = 0): number {
  switch (how) {
    case 'value':
      return value;
    case 'log':
      return signedLog(value);
    case 'relative-log':
      return signedLog(value / (Math.abs(typical) || 1));
    case 'roundness':
      return trailingZeros(value);
    case 'hour':
      return Math.floor(value / HOUR) - 24 * Math.floor(value / DAY);
    case 'hour-sine':
      return Math.sin(2 * Math.PI * shareOf(value, DAY));
    case 'hour-cosine':
      return Math.cos(2 * Math.PI * shareOf(value, DAY));
    case 'weekday':
      return weekdayOf(value);
    case 'weekday-sine':
      return Math.sin((2 * Math.PI * weekdayOf(value)) / 7);
    case 'weekday-cosine':
      return Math.cos((2 * Math.PI * weekdayOf(value)) / 7);
  }
}

/** How a number becomes a feature, in a batch and live. */
export function encodeNumber(encoding: NumberEncoding, value: number): number {
  if (encoding.cuts) return Number.isNaN(value) ? value : lowerBound(encoding.cuts, value);
  // Each unary plus tells V8 that its branch is a number, which saves a quarter of the time.
  const derived = encoding.derive === 'value' ? value : +derive(encoding.derive, value, encoding.typical);
  return applyScaling(encoding, Number.isNaN(derived) ? +(encoding.fill ?? Number.NaN) : derived);
}

/** Letter case, spacing and the forms of accents and apostrophes vary between exports, and never make a different category. */
export function levelKey(text: string): string {
  return unguarded(text.trim()).normalize('NFKC').replace(/\s+/g, ' ').replaceAll('’', "'").toLowerCase();
}

/** What a value of a text column is filed under: itself, or with `digits` the start of a card number. */
export function levelOf(text: string, digits: number | undefined): string | undefined {
  if (digits === undefined) return text;
  const start = text.replace(/[ -]/g, '').slice(0, digits);
  return start.length === digits && /^\d+$/.test(start) ? start : undefined;
}

/** Returns a function that gives a value's place among the levels, or one past them if it has none. */
export function slotFinder({
  levels,
  digits,
}: Pick<StatisticEncoding, 'levels' | 'digits'>): (text: string | undefined) => number {
  const slots = new Map(levels.map((level, slot) => [levelKey(level), slot]));
  const asSpelled = new Map(levels.map((level, slot) => [level, slot]));
  return (text) => {
    const level = text && levelOf(text, digits);
    return (level === undefined ? undefined : (asSpelled.get(level) ?? slots.get(levelKey(level)))) ?? levels.length;
  };
}

/** The slots of a column's `levels`, each at its code plus one, so that a missing value's -1 has a slot too. */
export function slotsByCode(encoding: Parameters<typeof slotFinder>[0], levels: readonly string[]): Int32Array {
  return Int32Array.from([undefined, ...levels], slotFinder(encoding));
}

export function encodeStatistic({ kind, values }: StatisticEncoding, slot: number, amount: number): number {
  return kind === 'rate' ? values[slot] : Math.abs(amount) / values[slot];
}

/** Writes a category into its columns, which start at `at`. */
export function writeSlot(encoding: CategoryEncoding, slot: number, out: Float32Array, at: number): void {
  const { groups } = encoding;
  if (groups) for (let each = 0; each < groups.length; each++) out[at + each] = groups[each][slot];
  else if (encoding.kind === 'code') out[at] = slot;
  else for (let each = 0; each <= encoding.levels.length; each++) out[at + each] = each === slot ? 1 : 0;
}
