import { kernels } from '../../../built/kernels/svm.js';
import { parallel, parallelNow } from '../../compute/parallel.js';
import type { Run } from '../../core/run.js';
import type { KernelRows } from './dual.js';
import { BLOCK, reservePanels, roundUp } from './kernel.js';

/** Moves in one step: enough to be worth sharing among threads, and few enough to keep a slice short. */
const MOVES_A_STEP = 256;
/** Using a kernel value takes about as long as this many columns take when it is made. */
const COST_OF_USE = 6;

/** The rows that the solver still watches, with their gradient and a cache of the kernel's rows over them. */
export class ActiveRows {
  readonly gradient: Float64Array;
  /** The work done so far, in units of one kernel row made afresh. */
  work = 0;
  private readonly panels: Float32Array;
  private readonly cache: Float32Array;
  private readonly slots: number;
  /** In order of last use. */
  private readonly slotOfRow = new Map<number, number>();
  private readonly moves: Int32Array;
  private readonly changes: Float64Array;

  constructor(
    private readonly source: KernelRows,
    readonly rows: Int32Array,
    gradient: Float64Array,
    cacheBytes: number,
  ) {
    const { space, x, cols } = source;
    const padded = roundUp(rows.length, BLOCK);
    const [panels, pack] = reservePanels(space, x, cols, space.copy(rows));
    parallelNow(pack);
    this.panels = panels;
    this.gradient = space.copy(gradient);
    this.moves = space.reserve(Int32Array, MOVES_A_STEP * 3);
    this.changes = space.reserve(Float64Array, MOVES_A_STEP);
    this.slots = Math.max(1, Math.min(rows.length, Math.floor(cacheBytes / (padded * 4))));
    this.cache = space.reserve(Float32Array, this.slots * padded);
  }

  /** Brings the gradient up to date after the coefficients of the `moved` rows have changed. */
  async apply(moved: ReadonlyMap<number, number>, run: Run): Promise<void> {
    const { space, x, cols, shape } = this.source;
    const { panels, cache, slots, moves, changes, gradient, slotOfRow } = this;
    // Cached rows go first, before a new row can take their slot.
    const order = [...moved].sort(([a], [b]) => Number(slotOfRow.has(b)) - Number(slotOfRow.has(a)));
    const slices = { count: this.rows.length, grain: BLOCK };
    for (let first = 0; first < order.length; first += MOVES_A_STEP) {
      const batch = order.slice(first, first + MOVES_A_STEP);
      for (const [at, [row, change]] of batch.entries()) {
        const isNew = !slotOfRow.has(row);
        moves[at * 3] = row;
        moves[at * 3 + 1] = this.claimSlot(row);
        moves[at * 3 + 2] = Number(isNew);
        changes[at] = change;
        this.work += isNew ? 1 : COST_OF_USE / (cols + COST_OF_USE);
      }
      const moving = [moves, changes, batch.length] as const;
      await parallel(
        space.step(kernels, 'applyMoves', slices, x, cols, shape, panels, cache, slots, ...moving, gradient),
        run,
      );
    }
  }

  private claimSlot(row: number): number {
    const { slotOfRow } = this;
    const [owner] = slotOfRow.has(row) || slotOfRow.size < this.slots ? [row] : slotOfRow.keys();
    const slot = slotOfRow.get(owner) ?? slotOfRow.size;
    slotOfRow.delete(owner);
    slotOfRow.set(row, slot);
    return slot;
  }
}
