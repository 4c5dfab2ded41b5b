import * as z from 'zod';
import { queueExecutor } from '../distributed/queue-executor.js';

export const queueFlag = z
  .string()
  .optional()
  .describe('Share the work among `fraudlens worker` processes, through redis://HOST:PORT');

/** Calls `work` with the executor that --queue stands for in place of that flag. */
export function withExecutor<Result>(
  { queue, ...options }: Record<string, unknown>,
  work: (options: Record<string, unknown>) => Result,
): Result {
  if (queue === undefined) return work(options);
  const onNoWorkers = (address: string): void => {
    process.stderr.write(
      `note: no worker is connected yet. Start one: fraudlens worker --queue ${address} --root FOLDER\n`,
    );
  };
  return work({ ...options, executor: queueExecutor(String(queue), { onNoWorkers }) });
}
