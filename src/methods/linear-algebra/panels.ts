import type { Workspace } from '../../compute/workspace.js';

const PRODUCTS_A_SLICE = 2 ** 21;

export function paddedToFour(count: number): number {
  return Math.ceil(count / 4) * 4;
}

/** Lays out a matrix for the kernels' `mapPanel`: four lines at a time, column by column, padded with zeros. */
export function loadLines(
  space: Workspace,
  lines: number,
  cols: number,
  entry: (line: number, col: number) => number,
): Float32Array {
  const loaded = space.zeros(Float32Array, paddedToFour(lines) * cols);
  for (let line = 0; line < lines; line++) {
    for (let col = 0; col < cols; col++) loaded[(line & ~3) * cols + col * 4 + (line & 3)] = entry(line, col);
  }
  return loaded;
}

/** Scratch space of three panels a thread. A panel is eight rows, stored column by column. */
export function reservePanels(space: Workspace, cols: number): Float32Array {
  return space.reserve(Float32Array, space.threads * 3 * 8 * paddedToFour(cols));
}

/** Slices of whole panels that take a fraction of a millisecond. */
export function panelSlices(rows: number, productsARow: number): { count: number; grain: number } {
  return { count: rows, grain: 8 * Math.min(512, Math.ceil(PRODUCTS_A_SLICE / productsARow / 8)) };
}
