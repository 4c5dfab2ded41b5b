import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { text as workerSource } from '../../built/text/slices.worker.js';
import * as board from './board.js';
import { PAGE_BYTES } from './layout.js';
import type { Step } from './workspace.js';

/** The slices of a step that have not run yet. */
export interface Remaining {
  front: number;
  back: number;
}

/** Worker threads that help the calling thread. It never waits for one to start, and none keeps a script alive. */
export class Crew {
  private readonly board = board.createBoard();
  private readonly workers: Worker[];
  private readonly started: Promise<unknown>;
  private readonly ids = new WeakMap<object, number>();
  private parcelsSent = 0;

  constructor(readonly threads: number) {
    this.workers = Array.from({ length: threads - 1 }, (_, index) => {
      const workerData = { ...this.board, thread: index + 1 };
      return new Worker(workerSource, { eval: true, execArgv: [], workerData });
    });
    // A worker that cannot start takes no tickets, so the work is still done without it.
    this.started = Promise.allSettled(this.workers.map((worker) => once(worker, 'message')));
    for (const worker of this.workers) worker.unref();
  }

  async ready(): Promise<void> {
    for (const worker of this.workers) worker.ref();
    await this.started;
    for (const worker of this.workers) worker.unref();
  }

  dismiss(): void {
    for (const worker of this.workers) void worker.terminate();
  }

  /** Runs slices on every thread, this one after its `chore`, until none remains or `shouldPause`. None is then in flight. */
  work(step: Step, remaining: Remaining, shouldPause: () => boolean, chore?: () => void): void {
    const { words } = this.board;
    const { kernel, count, grain, args } = step;
    this.offer(step, remaining);
    try {
      chore?.();
      while (board.takeTicket(words)) {
        const from = remaining.front++ * grain;
        kernel(from, Math.min(count, from + grain), 0, ...args);
        if (shouldPause()) break;
      }
    } finally {
      const takenByWorkers = remaining.back - remaining.front - Atomics.exchange(words, board.OPEN, 0);
      for (let done = Atomics.load(words, board.DONE); done < takenByWorkers; done = Atomics.load(words, board.DONE)) {
        board.awaitChange(words, board.DONE, done);
      }
      remaining.back -= takenByWorkers;
    }
    if (words[board.FAILED]) throw new Error(`Kernel ${step.name} failed on a worker thread.`);
  }

  private offer({ space, module, name, kernel, count, grain, args }: Step, { front, back }: Remaining): void {
    const { words } = this.board;
    words[board.SPACE] = this.ids.get(space) ?? this.send(space, { memory: space.memory });
    words[board.KERNEL] = this.ids.get(kernel) ?? this.send(kernel, { module, name });
    words[board.PAGES] = space.bytes / PAGE_BYTES;
    words[board.COUNT] = count;
    words[board.GRAIN] = grain;
    words[board.BACK] = back;
    words[board.DONE] = 0;
    words[board.FAILED] = 0;
    words[board.ARGUMENTS] = args.length;
    for (let index = 0; index < args.length; index++) this.board.args[index] = args[index];
    Atomics.store(words, board.OPEN, back - front);
    Atomics.notify(words, board.OPEN);
  }

  private send(key: object, contents: object): number {
    const id = ++this.parcelsSent;
    this.ids.set(key, id);
    for (const worker of this.workers) worker.postMessage({ id, ...contents });
    return id;
  }
}
