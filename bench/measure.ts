import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startWorkers } from '../src/compute/parallel.js';
import { matrix } from '../src/core/matrix.js';
import type { BenchCase, BenchInput, Measurement } from './case.js';
import { timeProcess } from './process.js';

const RUNS = 3;

function load(name: string | undefined, folder: string, data: string): BenchInput {
  if (!name) return { x: matrix([]), y: new Uint8Array(), folder, data };
  const { rows, cols } = JSON.parse(readFileSync(join(folder, 'inputs.json'), 'utf8'))[name];
  const bytes = readFileSync(join(folder, `${name}.f32`));
  const x = matrix(new Float32Array(bytes.buffer, bytes.byteOffset, rows * cols), rows, cols);
  return { x, y: new Uint8Array(readFileSync(join(folder, `${name}.labels`))), folder, data };
}

/** Times one case. It runs in a process of its own, so that the peak memory is that case's. */
export async function measure(benchCase: BenchCase, folder: string, data: string): Promise<Measurement> {
  const input = load(benchCase.input, folder, data);
  if (benchCase.command) {
    const { seconds, peakMiB } = timeProcess([process.execPath, 'dist/cli.js', ...benchCase.command(input)], RUNS);
    return { seconds, peakMiB, quality: await (await benchCase.work(input))() };
  }
  await startWorkers();
  let seconds = Infinity;
  for (let run = 1; ; run++) {
    const start = performance.now();
    const quality = await benchCase.work(input);
    seconds = Math.min(seconds, (performance.now() - start) / 1000);
    if (run === RUNS || seconds * run > 10) {
      return { seconds, peakMiB: process.resourceUsage().maxRSS / 1024, quality: await quality() };
    }
  }
}
