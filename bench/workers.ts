// npx tsx bench/workers.ts [score|tune|backtest|month] [ROWS]: two one-thread workers against one. It needs
// valkey-server and taskset. With no name the first three run, and `month` is `score` on a dense month.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { freePort } from '../test/support/free-port.js';
import { INPUTS, madeFile } from './inputs/made.js';
import { judged, printHeadings, printRow } from './support/markdown.js';
import { timeCli } from './support/process.js';

const TARGET = 1.7;
const CLI = [process.execPath, 'dist/cli.js'];
const port = await freePort();
const queue = ['--queue', `redis://127.0.0.1:${port}`];

/** Starts a process, and waits for the first thing that it prints. */
async function start([program, ...args]: readonly string[]): Promise<ChildProcess> {
  const child = spawn(program, args);
  await Promise.race([once(child.stdout, 'data'), once(child.stderr, 'data')]);
  return child;
}

async function stop(child: ChildProcess): Promise<void> {
  child.kill();
  await once(child, 'exit');
}

/** Unless it is pinned, a worker of one thread also compiles and collects garbage on a second core. */
async function secondsWith(count: number, isPinned: boolean, command: readonly string[]): Promise<number> {
  const worker = [...CLI, 'worker', '--threads', '1', '--root', INPUTS, ...queue];
  const lines = Array.from({ length: count }, (_, core) =>
    isPinned ? ['taskset', '-c', `${core}`, ...worker] : worker,
  );
  const workers = await Promise.all(lines.map(start));
  try {
    return timeCli([...command, ...queue, '--out', `${INPUTS}/queued-${command[0]}`]).seconds;
  } finally {
    await Promise.all(workers.map(stop));
  }
}

async function scoring(input: string): Promise<string[]> {
  const training = await madeFile('simulated', 200_000);
  timeCli(['detect', training, '--out', `${training}.detect`]);
  return ['score', `${training}.detect/model.fraudlens`, input];
}

const TUNING = ['--method', 'boosting', '--trials', '8', '--folds', '3'];
const COMMANDS: Record<string, (rows?: number) => Promise<string[]>> = {
  score: async (rows = 5_000_000) => scoring(await madeFile('simulated', rows)),
  tune: async (rows = 200_000) => ['tune', await madeFile('simulated', rows), ...TUNING],
  backtest: async (rows = 200_000) => ['backtest', await madeFile('simulated', rows)],
  month: async (rows = 2_000_000) => scoring(await madeFile('month', rows)),
};
const [asked, rows] = process.argv.slice(2);

const server = await start(['valkey-server', '--bind', '127.0.0.1', '--port', `${port}`, '--save', '']);
try {
  printHeadings(['Command', 'Pinned', 'One worker', 'Two workers', 'Gain', 'Result']);
  for (const name of asked ? [asked] : ['score', 'tune', 'backtest']) {
    const command = await COMMANDS[name](rows ? Number(rows) : undefined);
    for (const isPinned of name === 'month' ? [true] : [true, false]) {
      const [one, two] = [await secondsWith(1, isPinned, command), await secondsWith(2, isPinned, command)];
      const figures = [`${one.toFixed(1)} s`, `${two.toFixed(1)} s`, `${(one / two).toFixed(2)}x`];
      printRow([command[0], isPinned ? 'yes' : 'no', ...figures, judged(one / two >= TARGET)]);
    }
  }
} finally {
  await stop(server);
}
