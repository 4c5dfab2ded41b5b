import { InputError } from '../core/errors.js';
import { breathe, isBurstOver, type Run } from '../core/run.js';
import { usableCores } from './cores.js';
import { Crew, type Remaining } from './crew.js';
import { type Step, Workspace } from './workspace.js';

/** A worker takes some 40 ms to start, so none is started until this much work could have been shared. */
const SOLO_MS = 10;
/** Fresh pages are slow to touch, so a memory is kept for the next call. It never shrinks, so a large one not for long. */
const LARGEST_KEPT_BYTES = 512 * 2 ** 20;
const LARGE_KEPT_MS = 1000;
const MOST_THREADS = 256;

const alone = new Crew(1);
let threads = Math.min(usableCores(), MOST_THREADS);
let crew = alone;
let soloMs = 0;
let idle: Workspace[] = [];

/** Sets how many threads the whole process computes on. The default is every core that it may use. Results do not depend on it. */
export function setThreads(count: number): void {
  if (!Number.isInteger(count) || count < 1 || count > MOST_THREADS) {
    throw new InputError(`The number of threads cannot be ${count}.`, `Give a whole number from 1 to ${MOST_THREADS}.`);
  }
  if (count === threads) return;
  threads = count;
  idle = [];
  dismissCrew();
}

export function threadCount(): number {
  return threads;
}

/** Starts the worker threads now, and not during the first long call. */
export async function startWorkers(): Promise<void> {
  if (crew.threads !== threads) crew = new Crew(threads);
  await crew.ready();
}

function dismissCrew(): void {
  crew.dismiss();
  crew = alone;
}

/** Lends a workspace for the length of `work`. Copy results out with `slice()`, since its arrays are then reused. */
export async function withWorkspace<Result>(work: (space: Workspace) => Promise<Result>): Promise<Result> {
  const [space, giveBack] = borrow();
  try {
    return await work(space);
  } finally {
    giveBack();
  }
}

/** The same for a stream. The workspace is free as soon as that ends, whatever its reader goes on to do. */
export async function* streamInWorkspace<Item>(work: (space: Workspace) => AsyncIterable<Item>): AsyncIterable<Item> {
  const [space, giveBack] = borrow();
  try {
    yield* work(space);
  } finally {
    giveBack();
  }
}

function borrow(): [space: Workspace, giveBack: () => void] {
  const space = idle.pop() ?? new Workspace(threads);
  const free = space.mark();
  const giveBack = (): void => {
    free();
    if (space.threads === threads) idle.push(space);
    if (space.bytes > LARGEST_KEPT_BYTES) setTimeout(dropIfIdle, LARGE_KEPT_MS, space).unref();
  };
  return [space, giveBack];
}

function dropIfIdle(space: Workspace): void {
  if (!idle.includes(space)) return;
  idle = idle.filter((other) => other !== space);
  // Workers hold every memory that they have seen, until they end.
  dismissCrew();
}

/** Runs a step on every core, giving the event loop its turns. Aim for slices of 0.05 to 1 ms. */
export async function parallel(step: Step, run: Run, stage?: string): Promise<void> {
  const total = Math.ceil(step.count / step.grain);
  const remaining = { front: 0, back: total };
  do {
    await breathe(run, stage ? { stage, done: total - remaining.back + remaining.front, total } : undefined);
    work(step, remaining, isBurstOver);
  } while (remaining.front < remaining.back);
  if (stage) run.onProgress?.({ stage, done: total, total });
}

/**
 * The same, but the calling thread first does a `chore` of plain JavaScript, such as loading the next batch, while the
 * others begin. The chore must run no step, and touch nothing that this one does.
 */
export async function parallelBeside(step: Step, chore: (() => void) | undefined, run: Run): Promise<void> {
  const remaining = { front: 0, back: Math.ceil(step.count / step.grain) };
  await breathe(run);
  work(step, remaining, isBurstOver, chore);
  while (remaining.front < remaining.back) {
    await breathe(run);
    work(step, remaining, isBurstOver);
  }
}

/** Runs a short step on every core before it returns, at a cost of a microsecond or two. The caller breathes. */
export function parallelNow(step: Step): void {
  work(step, { front: 0, back: Math.ceil(step.count / step.grain) }, never);
}

const never = (): boolean => false;

function work(step: Step, remaining: Remaining, shouldPause: () => boolean, chore?: () => void): void {
  // A workspace from before setThreads may have too little scratch space for today's crew.
  const isShared = remaining.back - remaining.front > 1 && step.space.threads >= threads;
  if (!isShared) alone.work(step, remaining, shouldPause, chore);
  else if (crew.threads === threads) crew.work(step, remaining, shouldPause, chore);
  else {
    const start = performance.now();
    alone.work(step, remaining, shouldPause, chore);
    soloMs += performance.now() - start;
    if (soloMs > SOLO_MS) crew = new Crew(threads);
  }
}
