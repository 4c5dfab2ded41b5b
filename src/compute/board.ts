/**
 * The shared words through which the calling thread offers one step at a time to the workers. A thread first takes a
 * ticket from OPEN and only then reads the rest, which stays fixed until every ticket taken has been counted in DONE.
 */
export const OPEN = 0;
/** Workers take slices from the back and the caller from the front, so each keeps the same rows in its cache. */
export const BACK = 1;
export const DONE = 2;
export const FAILED = 3;
export const SPACE = 4;
export const KERNEL = 5;
export const COUNT = 6;
export const GRAIN = 7;
export const ARGUMENTS = 8;
export const PAGES = 9;

const WORDS = 16;
const MOST_ARGUMENTS = 48;
/** Waking a sleeping thread takes longer than many steps do, so a thread first watches for about 0.1 ms. */
const SPINS = 20_000;

export interface Board {
  readonly words: Int32Array;
  readonly args: Float64Array;
}

/** What a worker must hold before it is offered a step that names `id`. */
export type Parcel =
  | { readonly id: number; readonly memory: WebAssembly.Memory }
  | { readonly id: number; readonly module: WebAssembly.Module; readonly name: string };

export function createBoard(): Board {
  const buffer = new SharedArrayBuffer(WORDS * 4 + MOST_ARGUMENTS * 8);
  return { words: new Int32Array(buffer, 0, WORDS), args: new Float64Array(buffer, WORDS * 4) };
}

export function takeTicket(words: Int32Array): boolean {
  for (let open = Atomics.load(words, OPEN); open > 0; ) {
    const seen = Atomics.compareExchange(words, OPEN, open, open - 1);
    if (seen === open) return true;
    open = seen;
  }
  return false;
}

export function awaitChange(words: Int32Array, index: number, value: number): void {
  for (let spin = 0; spin < SPINS; spin++) if (Atomics.load(words, index) !== value) return;
  Atomics.wait(words, index, value);
}
