import { once } from 'node:events';
import { type MessagePort, parentPort, Worker, workerData } from 'node:worker_threads';
import type { Run } from '../core/run.js';
import { setThreads, threadCount } from './parallel.js';

/**
 * Gives whole items to threads, each with its own copy of `context`, and returns their results in order. It suits many
 * small jobs, whose plain JavaScript would leave all cores but one idle. `script` must call `answerItems`.
 */
export async function mapOnThreads<Result>(
  script: string,
  { context, items, stage }: { context: unknown; items: readonly unknown[]; stage: string },
  { signal, onProgress }: Run,
): Promise<Result[]> {
  const workers = Array.from(
    { length: Math.min(threadCount(), items.length) },
    () => new Worker(script, { eval: true, execArgv: [], workerData: context }),
  );
  const results = new Array<Result>(items.length);
  let next = 0;
  let done = 0;
  const keepBusy = async (worker: Worker): Promise<void> => {
    while (next < items.length) {
      const at = next++;
      worker.postMessage(items[at]);
      [results[at]] = await once(worker, 'message', { signal });
      onProgress?.({ stage, done: ++done, total: items.length });
    }
  };
  try {
    await Promise.all(workers.map(keepBusy));
    return results;
  } finally {
    await Promise.all(workers.map((worker) => worker.terminate()));
  }
}

/** The other end of `mapOnThreads`. An error ends the thread, and with it the whole call. */
export function answerItems<Context, Item>(work: (context: Context, item: Item, run: Run) => Promise<unknown>): void {
  const port = parentPort as MessagePort;
  setThreads(1);
  port.on('message', async (item: Item) => port.postMessage(await work(workerData, item, {})));
}
