import type { Matrix } from '../../core/matrix.js';
import type { Frame } from './score.js';

export interface ColumnSpreads {
  readonly means: Float64Array;
  /** Standard deviations, but 0 for a column of flags, which is never stretched. */
  readonly deviations: Float64Array;
}

/** Of every column but the last, over the given rows. */
export function columnSpreads({ values, cols }: Matrix, rows: ArrayLike<number>): ColumnSpreads {
  const width = cols - 1;
  const means = new Float64Array(width);
  const squares = new Float64Array(width);
  const isFlag = new Uint8Array(width).fill(1);
  for (let index = 0; index < rows.length; index++) {
    for (let col = 0, from = rows[index] * cols; col < width; col++) {
      const value = values[from + col];
      const gap = value - means[col];
      means[col] += gap / (index + 1);
      squares[col] += gap * (value - means[col]);
      if (value !== 0 && value !== 1) isFlag[col] = 0;
    }
  }
  return { means, deviations: squares.map((square, col) => (isFlag[col] ? 0 : Math.sqrt(square / rows.length))) };
}

/** Gives a segment's columns the spread that they have overall, so that the scaler chosen and `eps` keep their meaning. */
export function frameOf(own: ColumnSpreads, overall: ColumnSpreads): Frame {
  return {
    origins: new Float32Array(own.means),
    stretches: Float32Array.from(own.deviations, (deviation, col) =>
      deviation ? overall.deviations[col] / deviation : 1,
    ),
  };
}
