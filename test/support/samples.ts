import { matrix } from '../../src/core/matrix.js';
import { Random } from '../../src/core/random.js';

/** Genuine rows near a tilted plane, and every 25th row a fraud, scattered well off it on one side. */
export function plantedFrauds(rows = 1500, cols = 7, seed = 1) {
  const random = new Random(seed);
  const y = Uint8Array.from({ length: rows }, (_, row) => Number(row % 25 === 7));
  const values = new Float32Array(rows * cols);
  for (let row = 0; row < rows; row++) {
    const [along, across] = [random.normal(), random.normal()];
    for (let col = 0; col < cols; col++) {
      const offset = y[row] ? (col % 2 ? 3 : -3) + 2 * random.normal() : 0.3 * random.normal();
      values[row * cols + col] = along * Math.cos(col) + across * Math.sin(col) + offset;
    }
  }
  return { x: matrix(values, rows, cols), y };
}

/** ROC-AUC by its definition: the share of (fraud, genuine) pairs in the right order, ties counting half. */
export function pairwiseAuc(y, scores) {
  const frauds = [...scores].filter((_, row) => y[row]);
  const genuine = [...scores].filter((_, row) => !y[row]);
  let wins = 0;
  for (const high of frauds) for (const low of genuine) wins += high > low ? 1 : high === low ? 0.5 : 0;
  return wins / (frauds.length * genuine.length);
}
