import { countOf } from '../../core/wording.js';
import { runWorker, workerOptions } from '../../distributed/worker.js';
import { defineCommand } from '../command.js';
import { printable } from '../printing.js';

const log = (line: string): void => void process.stderr.write(`${new Date().toISOString()} ${printable(line)}\n`);

export const command = defineCommand({
  flags: workerOptions.shape,
  run: async (_, options, { signal }) => ({ jobs: await runWorker(options, signal as AbortSignal, log) }),
  summary: ({ jobs }) => `Stopped after ${countOf(jobs, 'job')}.`,
});
