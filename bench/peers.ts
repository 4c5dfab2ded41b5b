import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { BenchCase, Measurement } from './case.js';
import { timeProcess } from './process.js';

export const SHARED = resolve('../shared');
export const INPUTS = resolve(process.env.BENCH_INPUTS ?? '.bench/inputs');
/** A Python with the peers installed: docs/benchmarks.md says how to make one. */
export const PYTHON = process.env.BENCH_PYTHON ?? 'python3';

const script = (name: string): string => join(SHARED, 'peers', name);

export function prepareInputs(): void {
  if (!existsSync(script('peers.py'))) throw new Error('The benchmark needs the peers and public data in ../shared.');
  if (!existsSync(join(INPUTS, 'inputs.json'))) timeProcess([PYTHON, script('peers.py'), 'prepare', INPUTS], 1);
}

function figuresIn(output: string): Record<string, number> {
  const printed = Object.entries(JSON.parse(output.trim().split('\n').at(-1) ?? ''));
  return Object.fromEntries(printed.filter(([, value]) => typeof value === 'number')) as Record<string, number>;
}

/** Every peer of a case, fastest first. */
export function measurePeers({ name, peerCases = [name], intel, peerProcess }: BenchCase): Measurement[] {
  if (peerProcess) {
    const [file, ...args] = peerProcess(INPUTS);
    const { seconds, peakMiB, output } = timeProcess([PYTHON, script(file), ...args], 3, { RUNS: '1' });
    const { seconds: _withoutImports, ...quality } = figuresIn(output);
    return [{ seconds, peakMiB, quality }];
  }
  const measured = peerCases.flatMap((peerCase) =>
    (intel ? ['', '1'] : ['']).map((INTEL) => {
      const { peakMiB, output } = timeProcess([PYTHON, script('peers.py'), 'run', INPUTS, peerCase], 1, { INTEL });
      const { seconds, ...quality } = figuresIn(output);
      return { seconds, peakMiB, quality };
    }),
  );
  return measured.sort((a, b) => a.seconds - b.seconds);
}
