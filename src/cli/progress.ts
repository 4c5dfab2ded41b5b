import type { Progress } from '../core/run.js';

export interface ProgressDisplay {
  readonly onProgress?: (progress: Progress) => void;
  stop(): void;
}

/** A bar on standard error if that is a terminal, and nothing in a pipe. */
export async function showProgress(): Promise<ProgressDisplay> {
  if (!process.stderr.isTTY) return { stop() {} };
  const { SingleBar, Presets } = await import('cli-progress');
  const format = '{stage} {bar} {percentage}%';
  const bar = new SingleBar({ format, barsize: 30, clearOnComplete: true, linewrap: true }, Presets.shades_classic);
  let isStarted = false;
  return {
    onProgress({ stage, done, total }) {
      if (!isStarted) bar.start(1, 0, { stage: stage.padEnd(24) });
      isStarted = true;
      bar.update(total > 0 ? Math.min(1, done / total) : 0, { stage: stage.padEnd(24) });
    },
    stop: () => bar.stop(),
  };
}
