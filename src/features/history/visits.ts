import { type Table, textOf } from '../../core/table.js';
import type { EntityLogs } from './entity-logs.js';

/** Like a missing value, it goes to no log. */
const UNFOLLOWED = -2;

interface Followed {
  readonly rows: Int32Array;
  readonly times: Float64Array;
  /** How far back a row can see. */
  readonly reach: number;
}

/** The entities whose logs a table's rows go to, as codes among one list of values. */
export class Visits {
  readonly levels: readonly string[];
  /** A column of codes for each party, the other's first: an account that pays itself has not yet been paid. */
  private readonly parties: Int32Array[];
  /** Where not all is filed: each row's time, and for each entity the first and last time that is. */
  private readonly filed: Record<'times' | 'firsts' | 'lasts', Float64Array> | undefined;

  /** Given the `followed` rows, it leaves out the payments that cannot bear on any of them. */
  constructor(table: Table, { column, otherParty }: EntityLogs, followed?: Followed) {
    const own = textOf(table, column);
    [this.parties, this.levels] = [[own.codes], own.levels];
    if (otherParty !== undefined) {
      const other = textOf(table, otherParty);
      const levels = [...own.levels];
      const codes = new Map(levels.map((level, code) => [level, code]));
      const recoded = other.levels.map((level) => codes.get(level) ?? levels.push(level) - 1);
      this.parties.unshift(recode(other.codes, Int32Array.from(recoded)));
      this.levels = levels;
    }
    if (!followed) return;
    const { rows, times, reach } = followed;
    const [firsts, lasts] = [Infinity, -Infinity].map((none) => new Float64Array(this.levels.length).fill(none));
    for (const codes of this.parties) {
      for (const row of rows) {
        if (times[row] - reach < firsts[codes[row]]) firsts[codes[row]] = times[row] - reach;
        if (times[row] > lasts[codes[row]]) lasts[codes[row]] = times[row];
      }
    }
    this.filed = { times, firsts, lasts };
  }

  /** Each party's code for each of `rows`. */
  codesOf(rows: Int32Array, room: Int32Array): Int32Array {
    const { filed } = this;
    const count = this.parties.length;
    for (const [party, codes] of this.parties.entries()) {
      for (let at = 0; at < rows.length; at++) {
        const code = codes[rows[at]];
        const isFiled =
          !filed ||
          code < 0 ||
          (filed.times[rows[at]] >= filed.firsts[code] && filed.times[rows[at]] <= filed.lasts[code]);
        room[at * count + party] = isFiled ? code : UNFOLLOWED;
      }
    }
    return room.subarray(0, rows.length * count);
  }
}

function recode(codes: Int32Array, newCodes: Int32Array): Int32Array {
  const recoded = new Int32Array(codes.length);
  for (let row = 0; row < codes.length; row++) recoded[row] = codes[row] < 0 ? codes[row] : newCodes[codes[row]];
  return recoded;
}
