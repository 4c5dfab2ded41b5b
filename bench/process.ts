import { spawnSync } from 'node:child_process';

export interface TimedProcess {
  readonly seconds: number;
  readonly peakMiB: number;
  readonly output: string;
}

/** The best of up to `runs` runs of a whole process. GNU time reports its peak memory. */
export function timeProcess(command: readonly string[], runs: number, env: Record<string, string> = {}): TimedProcess {
  const timed: TimedProcess[] = [];
  do {
    const start = performance.now();
    const { status, stdout, stderr, error } = spawnSync('time', ['-f', '%M', ...command], {
      encoding: 'utf8',
      env: { ...process.env, ...env },
    });
    if (error) throw new Error('The benchmark needs GNU time on the PATH.', { cause: error });
    if (status !== 0) throw new Error(`${command.join(' ')} failed:\n${stderr}`);
    const peakMiB = Number(stderr.trim().split('\n').at(-1)) / 1024;
    timed.push({ seconds: (performance.now() - start) / 1000, peakMiB, output: stdout });
  } while (timed.length < runs && timed[0].seconds * timed.length < 10);
  return timed.reduce((best, next) => (next.seconds < best.seconds ? next : best));
}
