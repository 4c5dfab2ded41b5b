import type { Matrix } from '../src/core/matrix.js';

export type Quality = Record<string, number>;

export interface BenchInput {
  readonly x: Matrix;
  readonly y: Uint8Array;
  /** Where the prepared inputs are, and where a case may write. */
  readonly folder: string;
  /** The public data sets. */
  readonly data: string;
}

/** One row of the benchmark. Each file in cases/ exports a list of them as `cases`. */
export interface BenchCase {
  readonly name: string;
  /** The prepared matrix that it reads, if any. */
  readonly input?: string;
  /** How many times faster than the fastest peer we mean to be. */
  readonly target: number;
  /** The peer's cases, if not just `name`. The fastest counts. */
  readonly peerCases?: readonly string[];
  /** Whether Intel's kernels for scikit-learn compete too. */
  readonly intel?: boolean;
  /** Set where the peer is timed as a whole process: a script of the peers' folder, and its arguments. */
  readonly peerProcess?: (folder: string) => readonly string[];
  /** Set where we are timed as a whole process: the CLI's arguments. `work` then only reads what it wrote. */
  readonly command?: (input: BenchInput) => readonly string[];
  readonly mostMiB?: number;
  /** Does the timed work, and returns a function that measures its quality. The best of three runs counts. */
  work(input: BenchInput): Promise<() => Quality | Promise<Quality>>;
  /** Whether our quality is good enough beside the peers'. */
  holds(ours: Quality, peers: readonly Quality[]): boolean;
}

export interface Measurement {
  readonly seconds: number;
  readonly peakMiB: number;
  readonly quality: Quality;
}

/** The first two thirds train and the rest is scored, as the peers do it. */
export function halves({ x, y }: BenchInput): Record<'train' | 'test', { x: Matrix; y: Uint8Array }> {
  const cut = Math.floor((x.rows * 2) / 3);
  const part = (from: number, to: number) => ({
    x: { values: x.values.subarray(from * x.cols, to * x.cols), rows: to - from, cols: x.cols },
    y: y.subarray(from, to),
  });
  return { train: part(0, cut), test: part(cut, x.rows) };
}
