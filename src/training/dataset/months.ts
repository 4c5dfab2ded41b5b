import { extentAt } from '../../core/arrays.js';
import { MONTHS } from '../../core/clock.js';
import { wordsOf } from '../../core/column-words.js';
import { type Column, columnNamed, levelsIn } from '../../core/table.js';
import { YEAR } from '../../core/time.js';
import type { Transactions } from './transactions.js';

/** As with weekdays, the rows must go round this often before a season can be told from one year's attack. */
const FEWEST_YEARS = 4;
/** The other values are placeholders, such as 0 or "unknown". */
const LEAST_NAMED_SHARE = 0.8;
const OWN_MONTH = /^(?:(?:transaction|trans|txn?|payment|order|purchase|booking) )?month$/;
const OF_THE_PAYER = /\b(?:birth|born|dob|exp\w*)\b/;

/** The columns that give the month of the year, where `rows` are too short for that to be more than absolute time. */
export function columnsOfMonths({ table, schema, times }: Transactions, rows: Int32Array): string[] {
  if (!times) return [];
  const [first, last] = extentAt(times, rows);
  if (last - first >= FEWEST_YEARS * YEAR) return [];
  return schema.roles.features.filter((name) => holdsMonths(columnNamed(table, name), rows));
}

function holdsMonths(column: Column, rows: Int32Array): boolean {
  const words = wordsOf(column.name);
  if (OWN_MONTH.test(words)) return true;
  if (column.kind !== 'text' || OF_THE_PAYER.test(words) || column.levels.length > 10 * MONTHS.length) return false;
  const levels = levelsIn(column, rows).map((level) => level.toLowerCase());
  const named = levels.filter((level) => level.length >= 3 && MONTHS.some((month) => month.startsWith(level)));
  return named.length > Math.max(1, LEAST_NAMED_SHARE * levels.length);
}
