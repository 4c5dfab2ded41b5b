import { extentAt } from '../../core/arrays.js';
import { DAY, YEAR } from '../../core/time.js';
import type { Interval } from '../../metrics/intervals.js';
import { daysOf, type Transactions } from '../dataset/transactions.js';

/** Against checking nothing. */
export interface Saving {
  readonly total: number;
  readonly interval: Interval;
  /** Absent, like the two paces, where the unit of time is a guess. */
  readonly days?: number;
  /** Given where the rows span a day. */
  readonly perDay?: number;
  /** Given where they span a week. */
  readonly perYear?: number;
}

/** Traffic and fraud follow the clock and the week, so a pace needs about one whole round of them. */
const SHORTEST_SPAN = { perDay: 0.9 * DAY, perYear: 6 * DAY };

/** How long `rows` took, and the pace at which they saved `total`, as far as their times bear that out. */
export function paceOf(
  total: number,
  transactions: Transactions,
  rows: Int32Array,
): Omit<Saving, 'total' | 'interval'> {
  const { times, schema } = transactions;
  const days = daysOf(transactions, rows);
  if (!times || !days || schema.isTimeUnitGuessed) return {};
  const [first, last] = extentAt(times, rows);
  const span = Math.max(last - first, days * DAY);
  return {
    days,
    ...(span >= SHORTEST_SPAN.perDay && { perDay: total / days }),
    ...(span >= SHORTEST_SPAN.perYear && { perYear: (total / days) * (YEAR / DAY) }),
  };
}
