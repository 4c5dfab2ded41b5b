import { countOf } from '../../core/wording.js';
import { workerOptions } from '../../distributed/options.js';
import { defineCommand } from '../command.js';
import { printable } from '../printing.js';

const log = (line: string): void => void process.stderr.write(`${new Date().toISOString()} ${printable(line)}\n`);

export const command = defineCommand({
  flags: workerOptions.shape,
  async run(_, options, { signal }) {
    const { runWorker } = await import('../../distributed/worker.js');
    return { jobs: await runWorker(options, signal as AbortSignal, log) };
  },
  summary: ({ jobs }) => `Stopped after ${countOf(jobs, 'job')}.`,
});
