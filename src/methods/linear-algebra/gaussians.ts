import { kernels } from '../../../built/kernels/gaussians.js';
import type { Step, Workspace } from '../../compute/workspace.js';
import { sum } from '../../core/arrays.js';
import { loadLines, paddedToFour, panelSlices, reservePanels } from './panels.js';

/** One or more Gaussians, back to back. */
export interface Gaussians {
  readonly cols: number;
  readonly means: Float32Array;
  /** For each, the lower triangle W that whitens its rows, line after line, or only W's diagonal. */
  readonly whiteners: Float32Array;
}

export interface LoadedGaussians {
  /** Fills `out` with squared Mahalanobis distances: `paddedRows(rows)` values for each Gaussian. */
  distances(x: Float32Array, rows: number, out: Float32Array): Step;
  /** Adds each column's part of the squared distance to one Gaussian, times the row's factor, to `cols + 1` a row. */
  contributions(gaussian: number, x: Float32Array, rows: number, factors: Float32Array, out: Float64Array): Step;
}

export function triangleSize(cols: number): number {
  return (cols * (cols + 1)) / 2;
}

/** A whole number of cache lines, so that the kernel may store a panel's eight results at once. */
export function paddedRows(rows: number): number {
  return Math.ceil(rows / 16) * 16;
}

export function loadGaussians(space: Workspace, gaussians: Gaussians): LoadedGaussians {
  const { cols } = gaussians;
  const count = gaussians.means.length / cols;
  const size = gaussians.whiteners.length / count;
  const diagonal = Number(size === cols);
  const means = space.copy(gaussians.means);
  const triangles = space.copy(gaussians.whiteners);
  const width = paddedToFour(cols);
  const entry = (line: number, col: number): number => {
    const within = line % width;
    return col <= within && within < cols ? triangles[Math.floor(line / width) * size + triangleSize(within) + col] : 0;
  };
  const whiteners = diagonal ? triangles : loadLines(space, count * width, cols, entry);
  const model = [cols, means, whiteners, diagonal, count, reservePanels(space, cols)] as const;
  return {
    distances: (x, rows, out) =>
      space.step(kernels, 'squaredDistances', panelSlices(rows, count * size), x, ...model, paddedRows(rows), out),
    contributions(gaussian, x, rows, factors, out) {
      const own = [cols, means.subarray(gaussian * cols), triangles.subarray(gaussian * size), diagonal] as const;
      return space.step(kernels, 'addContributions', panelSlices(rows, 16 * size), x, ...own, factors, out);
    },
  };
}

/** Sets each row's base to what its columns' contributions leave of its score. */
export function fillBases(parts: Float64Array, scores: Float64Array, cols: number): void {
  for (let row = 0, start = 0; row < scores.length; row++, start += cols + 1) {
    parts[start + cols] = scores[row] - sum(parts.subarray(start, start + cols));
  }
}
