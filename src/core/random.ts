import { gather } from './arrays.js';

/** Seeded random numbers, from a small fast counting generator (SFC32). Not for secrets. */
export class Random {
  private readonly state: Int32Array;

  /** Each `stream` of one seed is independent, so that trees or shards can be drawn in any order. */
  constructor(seed: number, stream = 0) {
    this.state = Int32Array.of(seed, (seed / 2 ** 32) ^ 0x9e3779b9, stream, 1);
    for (let round = 0; round < 16; round++) this.bits();
  }

  /** 32 random bits. */
  bits(): number {
    const { state } = this;
    const result = (state[0] + state[1] + state[3]++) | 0;
    state[0] = state[1] ^ (state[1] >>> 9);
    state[1] = state[2] + (state[2] << 3);
    state[2] = ((state[2] << 21) | (state[2] >>> 11)) + result;
    return result >>> 0;
  }

  /** Uniform, from 0 up to but not including 1. */
  next(): number {
    return this.bits() / 2 ** 32;
  }

  /** A whole number from 0 up to but not including `count`. */
  below(count: number): number {
    return Math.floor(this.next() * count);
  }

  normal(): number {
    return Math.sqrt(-2 * Math.log(1 - this.next())) * Math.cos(2 * Math.PI * this.next());
  }

  /** Shuffles in place. */
  shuffle<List extends { length: number; [index: number]: unknown }>(list: List): List {
    for (let last = list.length - 1; last > 0; last--) {
      const other = this.below(last + 1);
      const swapped = list[last];
      list[last] = list[other];
      list[other] = swapped;
    }
    return list;
  }

  /** `size` different indexes below `count` (or all of them), ascending. */
  sample(count: number, size: number): Int32Array {
    if (size * 32 >= count) {
      const picked = new Int32Array(Math.min(size, count));
      for (let index = 0, found = 0; index < count; index++) {
        if (this.below(count - index) < size - found) picked[found++] = index;
      }
      return picked;
    }
    const picked = new Set<number>();
    while (picked.size < size) picked.add(this.below(count));
    return Int32Array.from(picked).sort();
  }

  /** `size` of the `rows` (or all of them), in their order. */
  pick(rows: Int32Array, size: number): Int32Array {
    return gather(rows, this.sample(rows.length, size));
  }
}
