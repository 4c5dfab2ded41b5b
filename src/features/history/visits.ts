import { type Table, textOf } from '../../core/table.js';
import type { EntityLogs } from './entity-logs.js';

/** Like a missing value, it goes to no log. */
const UNFOLLOWED = -2;

/** The entities whose logs a table's rows go to, as codes among one list of values. */
export class Visits {
  readonly levels: readonly string[];
  /** A column of codes for each party, the other's first: an account that pays itself has not yet been paid. */
  private readonly parties: Int32Array[];
  /** 1 for each entity that is filed, if not all are. */
  private readonly isFollowed: Uint8Array | undefined;

  /** Given the `followed` rows, it leaves out the entities that none of them names. */
  constructor(table: Table, { column, otherParty }: EntityLogs, followed?: Int32Array) {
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
    this.isFollowed = new Uint8Array(this.levels.length);
    for (const codes of this.parties) for (const row of followed) if (codes[row] >= 0) this.isFollowed[codes[row]] = 1;
  }

  /** Each party's code for each of `rows`. */
  codesOf(rows: Int32Array, room: Int32Array): Int32Array {
    const { isFollowed } = this;
    const count = this.parties.length;
    for (const [party, codes] of this.parties.entries()) {
      for (let at = 0; at < rows.length; at++) {
        const code = codes[rows[at]];
        room[at * count + party] = isFollowed && code >= 0 && !isFollowed[code] ? UNFOLLOWED : code;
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
