import { EigenvalueDecomposition } from 'ml-matrix';

/** The eigenvalues of a symmetric matrix, largest first, and a unit vector for each, whose largest entry is positive. */
export function symmetricEigen(square: Float64Array): { values: Float64Array; vectors: Float64Array } {
  const size = Math.sqrt(square.length);
  const lines = Array.from({ length: size }, (_, row) => square.subarray(row * size, (row + 1) * size));
  const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(lines, { assumeSymmetric: true });
  const vectors = new Float64Array(size * size);
  for (let rank = 0; rank < size; rank++) {
    const vector = eigenvectorMatrix.getColumn(size - 1 - rank);
    const sign = Math.sign(vector.reduce((largest, entry) => (Math.abs(entry) > Math.abs(largest) ? entry : largest)));
    for (let col = 0; col < size; col++) vectors[rank * size + col] = sign * vector[col];
  }
  return { values: Float64Array.from(realEigenvalues).reverse(), vectors };
}
