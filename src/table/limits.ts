import { InputError } from '../core/errors.js';
import { formatNumber } from '../core/wording.js';

export const MOST_COLUMNS = 10_000;
/** Bounds every cell too. */
export const MOST_ROW_BYTES = 8 * 2 ** 20;
export const MOST_JSON_DEPTH = 32;
/** These two bound what is held at once. A file that is read in chunks may have any number of rows. */
const MOST_ROWS_HELD = 100_000_000;
export const MOST_CELLS_HELD = 2_000_000_000;
/** Distinct texts held at once, over all columns. Unlike numbers they live on the JavaScript heap. */
const MOST_TEXTS_HELD = 25_000_000;
/** A JSON file that is one object around its rows is read whole. */
export const MOST_DOCUMENT_BYTES = 128 * 2 ** 20;
/** Once unpacked, as it is read whole. */
export const MOST_WORKBOOK_BYTES = 500 * 2 ** 20;

export function checkColumnCount(count: number, place: string): void {
  if (count <= MOST_COLUMNS) return;
  throw new InputError(
    `${place} has more than ${formatNumber(MOST_COLUMNS)} columns, which is the limit.`,
    'Export fewer columns, with one transaction a row.',
  );
}

export function rowTooLong(place: string, hint: string): InputError {
  return new InputError(`${place}: the row is longer than ${MOST_ROW_BYTES / 2 ** 20} MiB, which is the limit.`, hint);
}

export function nestedTooDeep(place: string): InputError {
  return new InputError(
    `${place}: values are nested more than ${MOST_JSON_DEPTH} deep, which is the limit.`,
    'Give each transaction as an object of plain values.',
  );
}

export function checkHeld(rows: number, columns: number, texts: number, place: string): void {
  const passed = [
    { count: rows, limit: MOST_ROWS_HELD, of: 'rows' },
    { count: rows * columns, limit: MOST_CELLS_HELD, of: 'cells' },
    { count: texts, limit: MOST_TEXTS_HELD, of: 'distinct texts' },
  ].find(({ count, limit }) => count > limit);
  if (!passed) return;
  throw new InputError(
    `${place} has more than ${formatNumber(passed.limit)} ${passed.of}, which is the most that can be held at once.`,
    'Fit on a shorter period, then use "score", which reads a file of any length in chunks.',
  );
}
