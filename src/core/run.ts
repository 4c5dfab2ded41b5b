export interface Progress {
  readonly stage: string;
  readonly done: number;
  readonly total: number;
}

/** What every long call takes beside its options. */
export interface Run {
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
}

/** Parts a public call's last argument into the run's controls and the options proper. */
export function splitRun<Given extends Run>(given: Given): [Run, Omit<Given, keyof Run>] {
  const { signal, onProgress, ...options } = given;
  return [{ signal, onProgress }, options];
}

const LONGEST_BURST_MS = 20;
let burstEnd = 0;
/** Kept apart from the bursts, which a call's inner steps, or another call, may use up without a word. */
const reportsDue = new WeakMap<object, number>();

/** Whether the event loop has waited long enough for its turn. */
export function isBurstOver(): boolean {
  return performance.now() > burstEnd;
}

/** Call it often in long work: it costs next to nothing until the event loop is due a turn, and throws if cancelled. */
export async function breathe(run: Run, progress?: Progress): Promise<void> {
  if (progress && run.onProgress && performance.now() > (reportsDue.get(run.onProgress) ?? 0)) {
    reportsDue.set(run.onProgress, performance.now() + LONGEST_BURST_MS);
    run.onProgress(progress);
  }
  if (isBurstOver()) {
    await new Promise((resolve) => setImmediate(resolve));
    burstEnd = performance.now() + LONGEST_BURST_MS;
  }
  run.signal?.throwIfAborted();
}
