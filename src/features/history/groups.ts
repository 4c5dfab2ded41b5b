import { kernels, structs } from '../../../built/kernels/history.js';
import { parallel, parallelBeside } from '../../compute/parallel.js';
import type { Workspace } from '../../compute/workspace.js';
import type { Run } from '../../core/run.js';
import type { TextColumn } from '../../core/table.js';
import type { EntityLogs } from './entity-logs.js';
import type { PagedLogs } from './paged-logs.js';

const { offsets, bytes } = structs.Group;
const [LOG, FROM, TO, ENTRIES, FIELDS] = [offsets.log, offsets.from, offsets.to, offsets.entries, bytes].map(
  (offset) => offset / Uint32Array.BYTES_PER_ELEMENT,
);
const ROWS_A_SLICE = 1024;
const BUSY_ENTRIES = 8;

export interface Filing {
  /** The rows that make a label entry too. */
  readonly late: readonly number[];
  /** No row from here on can see what is dated up to this. */
  readonly past: number;
  /** In the workspace: 1 for each row whose features are wanted. */
  readonly isWanted: Uint8Array;
  /** Whether no more of the table's rows follow. */
  readonly isLast: boolean;
  /** Work for this thread while the others begin to file. */
  readonly chore?: () => void;
}

/** Files a batch an entity at a time, so that each log is fetched once and threads never share one. */
export class Groups {
  private readonly groups: Uint32Array;
  /** The batch's visits, entity after entity. */
  private readonly grouped: Int32Array;
  /** For each level of the column: zero between batches. */
  private tally = new Int32Array();

  constructor(
    private readonly space: Workspace,
    mostVisits: number,
  ) {
    this.groups = space.reserve(Uint32Array, mostVisits * FIELDS);
    this.grouped = space.reserve(Int32Array, mostVisits);
  }

  /** `codes` has one for each row of the batch, or with another party two: that party's, and then the row's own. */
  async file(
    logs: EntityLogs,
    { codes, levels }: Omit<TextColumn, 'kind' | 'name'>,
    { late, past, isWanted, chore, isLast }: Filing,
    run: Run,
    paged?: PagedLogs,
  ) {
    const { groups } = this;
    const present = this.sort(codes, levels.length);
    // Each visit makes one entry, but a late label makes another, and the other party's visit makes none.
    const more = new Map<number, number>();
    const add = (visit: number, entries: number) => more.set(codes[visit], (more.get(codes[visit]) ?? 0) + entries);
    const isMirrored = logs.otherParty !== undefined;
    for (const row of late) add(isMirrored ? 2 * row + 1 : row, 1);
    for (let visit = 0; isMirrored && visit < codes.length; visit += 2) add(visit, -1);
    const entriesOf = (code: number, at: number) => groups[at + TO] - groups[at + FROM] + (more.get(code) ?? 0);
    const pageIn = (key: string, at: number) =>
      (paged as PagedLogs).prepare(
        key,
        this.grouped.subarray(groups[at + FROM], groups[at + TO]),
        groups[at + ENTRIES],
        run,
      );
    // A new entity that is busy in one batch would outgrow a tight log in the next, and this thread alone moves logs.
    const roomFor = (entries: number): number => (isLast || entries < BUSY_ENTRIES ? entries : 2 * entries);
    for (let place = 0, at = 0; place < present.length; place++, at += FIELDS) {
      const key = levels[present[place]];
      groups[at + ENTRIES] = entriesOf(present[place], at);
      if (paged?.has(key)) groups[at + LOG] = await pageIn(key, at);
      else groups[at + LOG] = logs.find(key) ?? logs.open(key, roomFor(groups[at + ENTRIES]));
    }
    const grain = Math.ceil((ROWS_A_SLICE * present.length + 1) / codes.length);
    const args = [logs.layout, groups, this.grouped, past, isWanted, logs.scratch] as const;
    const stepOf = (count: number) => this.space.step(kernels, 'addGroups', { count, grain }, ...args);
    await parallelBeside(stepOf(present.length), chore, run);
    // Kernels cannot allocate, so those that found no room get a larger block and a second round.
    let waiting = 0;
    for (let place = 0, at = 0; place < present.length; place++, at += FIELDS) {
      if (groups[at + ENTRIES] === 0) continue;
      const [key, isTooLong] = [levels[present[place]], paged?.isTooLong(groups[at + LOG], groups[at + ENTRIES])];
      groups[at + ENTRIES] = entriesOf(present[place], at);
      groups[at + LOG] = isTooLong ? await pageIn(key, at) : logs.withRoom(key, groups[at + ENTRIES]);
      for (let field = 0; field < FIELDS; field++) groups[waiting * FIELDS + field] = groups[at + field];
      waiting++;
    }
    await parallel(stepOf(waiting), run);
  }

  /** A counting sort of the visits that have an entity. Gives each group's code. */
  private sort(codes: Int32Array, levels: number): number[] {
    if (this.tally.length < levels) this.tally = new Int32Array(levels);
    const { groups, grouped, tally } = this;
    const present: number[] = [];
    for (let row = 0; row < codes.length; row++) {
      if (codes[row] >= 0 && tally[codes[row]]++ === 0) present.push(codes[row]);
    }
    for (let place = 0, placed = 0; place < present.length; place++) {
      groups[place * FIELDS + FROM] = placed;
      placed += tally[present[place]];
      groups[place * FIELDS + TO] = placed;
      tally[present[place]] = groups[place * FIELDS + FROM];
    }
    for (let row = 0; row < codes.length; row++) if (codes[row] >= 0) grouped[tally[codes[row]]++] = row;
    for (const code of present) tally[code] = 0;
    return present;
  }
}
