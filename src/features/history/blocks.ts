import type { Workspace } from '../../compute/workspace.js';
import { sumOver } from '../../core/arrays.js';

const SLAB_BYTES = 2 ** 18;
/** Spare blocks are joined each time that so large a share of the memory in use has been given back. */
const JOINED_SHARE = 1 / 16;

/** Blocks of a workspace, which can be given back in any order. */
export class Blocks {
  /** The addresses of the spare blocks of each size. */
  private readonly spare = new Map<number, number[]>();
  private taken = 0;
  private givenSinceJoin = 0;

  constructor(private readonly space: Workspace) {}

  /** What the blocks in use take. */
  get bytes(): number {
    return this.taken;
  }

  take(bytes: number): number {
    const spare = this.spareOf(bytes);
    if (spare.length === 0 && this.givenSinceJoin > JOINED_SHARE * this.taken) this.joinInto(bytes);
    if (spare.length === 0) {
      const count = Math.ceil(SLAB_BYTES / bytes);
      const slab = this.space.reserve(Uint8Array, count * bytes).byteOffset;
      for (let block = count - 1; block >= 0; block--) spare.push(slab + block * bytes);
    }
    this.taken += bytes;
    return spare.pop() as number;
  }

  giveBack(block: number, bytes: number): void {
    this.spareOf(bytes).push(block);
    this.taken -= bytes;
    this.givenSinceJoin += bytes;
  }

  private spareOf(bytes: number): number[] {
    const spare = this.spare.get(bytes) ?? [];
    if (spare.length === 0) this.spare.set(bytes, spare);
    return spare;
  }

  /** While the windows fill, all logs grow, and nothing else would use the smaller blocks that they leave. */
  private joinInto(bytes: number): void {
    const smaller = [...this.spare].filter(([size]) => size < bytes);
    const [starts, ends] = [0, 1].map(() => new Uint32Array(sumOver(smaller, ([, blocks]) => blocks.length)));
    let count = 0;
    for (const [size, blocks] of smaller) {
      this.spare.delete(size);
      starts.set(blocks, count);
      for (const block of blocks) ends[count++] = block + size;
    }
    // No two overlap, so each start still stands beside its own end.
    starts.sort();
    ends.sort();
    for (let at = 0, first = 0, from = starts[0]; at < count; at++) {
      for (; ends[at] - from >= bytes; from += bytes, first = at) this.spareOf(bytes).push(from);
      if (starts[at + 1] === ends[at]) continue;
      // What is left of a run stays as the blocks that it was.
      for (; first <= at; from = ends[first++]) if (ends[first] > from) this.spareOf(ends[first] - from).push(from);
      from = starts[at + 1];
    }
    this.givenSinceJoin = 0;
  }
}
