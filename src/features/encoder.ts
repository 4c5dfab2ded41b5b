import * as z from 'zod';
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
});

const categoryEncodingSchema = z.object({
  /** Either a column for each level, or one column of codes. Rare, unseen and missing values share the last of them. */
  kind: z.enum(['one-hot', 'code']),
  column: z.string(),
  levels: z.array(z.string()),
});

export const encoderSchema = z.array(z.union([numberEncodingSchema, categoryEncodingSchema]));

export type NumberEncoding = Readonly<z.output<typeof numberEncodingSchema>>;
export type CategoryEncoding = Readonly<z.output<typeof categoryEncodingSchema>>;
export type Encoding = NumberEncoding | CategoryEncoding;
/** How columns become a matrix: each encoding fills the next `widthOf` columns. */
export type Encoder = readonly Encoding[];

export function widthOf(encoding: Encoding): number {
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
    return encoding.kind === 'code' ? column : [...encoding.levels, '(other)'].map((level) => `${column}=${level}`);
  });
}

/** For each column of the matrix, how many codes it can hold, or 0 for a number. */
export function categoryCounts(encoder: Encoder): number[] {
  return encoder.flatMap((encoding) =>
    encoding.kind === 'code' ? encoding.levels.length + 1 : new Array<number>(widthOf(encoding)).fill(0),
  );
}

const shareOf = (time: number, period: number): number => time / period - Math.floor(time / period);
/** 1 January 1970 was a Thursday, and weekdays count from Monday. */
const weekdayOf = (time: number): number => Math.floor(shareOf(Math.floor(time / DAY) * DAY + 3.5 * DAY, WEEK) * 7);

export function derive(how: NumberEncoding['derive'], value: number, typical = 0): number {
  switch (how) {
    case 'value':
      return value;
    case 'log':
      return value < 0 ? -Math.log1p(-value) : Math.log1p(value);
    case 'relative-log':
      return derive('log', value / (Math.abs(typical) || 1));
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

/** The one place where a number becomes a feature, in a batch and live. */
export function encodeNumber(encoding: NumberEncoding, value: number): number {
  // Each unary plus tells V8 that its branch is a number, which saves a quarter of the time.
  const derived = encoding.derive === 'value' ? value : +derive(encoding.derive, value, encoding.typical);
  return applyScaling(encoding, Number.isNaN(derived) ? +(encoding.fill ?? Number.NaN) : derived);
}

/** Letter case, spacing and the forms of accents and apostrophes vary between exports, and never make a different category. */
export function levelKey(text: string): string {
  return text.trim().normalize('NFKC').replace(/\s+/g, ' ').replaceAll('’', "'").toLowerCase();
}

/** Returns a function that gives a value's place among the levels, or one past them if it has none. */
export function slotFinder({ levels }: CategoryEncoding): (text: string | undefined) => number {
  const slots = new Map(levels.map((level, slot) => [levelKey(level), slot]));
  const asSpelled = new Map(levels.map((level, slot) => [level, slot]));
  return (text) =>
    (text === undefined ? undefined : (asSpelled.get(text) ?? slots.get(levelKey(text)))) ?? levels.length;
}

/** Writes a category into its columns, which start at `at`. */
export function writeSlot(encoding: CategoryEncoding, slot: number, out: Float32Array, at: number): void {
  if (encoding.kind === 'code') out[at] = slot;
  else for (let each = 0; each <= encoding.levels.length; each++) out[at + each] = each === slot ? 1 : 0;
}
