import { CholeskyDecomposition, Matrix as Dense, EigenvalueDecomposition } from 'ml-matrix';

/** Float32 sums leave errors of about this share of the diagonal, so a smaller pivot is noise. */
const SMALLEST_RIDGE = 1e-6;

function toDense(square: Float64Array): Dense {
  const size = Math.sqrt(square.length);
  return new Dense(Array.from({ length: size }, (_, row) => square.subarray(row * size, (row + 1) * size)));
}

/** Factorises a symmetric matrix. One that is singular, or nearly, gets the smallest ridge that mends it. */
function cholesky(square: Float64Array): CholeskyDecomposition {
  for (let ridge = 0; ridge < 100; ridge = 10 * (ridge || SMALLEST_RIDGE)) {
    const dense = toDense(square);
    const diagonal = dense.diag();
    for (const [at, value] of diagonal.entries()) dense.set(at, at, value > 0 ? value * (1 + ridge) : 1);
    const factors = new CholeskyDecomposition(dense);
    const pivots = factors.lowerTriangularMatrix.diag();
    if (factors.isPositiveDefinite() && pivots.every((pivot, at) => pivot ** 2 > SMALLEST_RIDGE * diagonal[at])) {
      return factors;
    }
  }
  throw new Error('A matrix of products is not symmetric and finite.');
}

/** Solves `square · solution = target`, for a symmetric matrix with no negative eigenvalue. */
export function solveSymmetric(square: Float64Array, target: ArrayLike<number>): Float64Array {
  return Float64Array.from(
    cholesky(square)
      .solve(Dense.columnVector(Array.from(target)))
      .getColumn(0),
  );
}

/** The lower triangle W, line after line, that gives W x the identity as its covariance. */
export function whitener(covariance: Float64Array): Float32Array {
  const lower = cholesky(covariance).lowerTriangularMatrix;
  const size = lower.rows;
  const inverse = new Float64Array((size * (size + 1)) / 2);
  // The library inverts only by a general solve, which does six times the work.
  for (let row = 0, line = 0; row < size; line += ++row) {
    inverse[line + row] = 1 / lower.get(row, row);
    for (let above = 0, source = 0; above < row; source += ++above) {
      const factor = lower.get(row, above) * inverse[line + row];
      for (let col = 0; col <= above; col++) inverse[line + col] -= factor * inverse[source + col];
    }
  }
  return new Float32Array(inverse);
}

/** The eigenvalues of a symmetric matrix, largest first, and a unit vector for each, whose largest entry is positive. */
export function symmetricEigen(square: Float64Array): { values: Float64Array; vectors: Float64Array } {
  const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(toDense(square), {
    assumeSymmetric: true,
  });
  const size = realEigenvalues.length;
  const vectors = new Float64Array(size * size);
  for (let rank = 0; rank < size; rank++) {
    const vector = eigenvectorMatrix.getColumn(size - 1 - rank);
    const sign = Math.sign(vector.reduce((largest, entry) => (Math.abs(entry) > Math.abs(largest) ? entry : largest)));
    for (let col = 0; col < size; col++) vectors[rank * size + col] = sign * vector[col];
  }
  return { values: Float64Array.from(realEigenvalues).reverse(), vectors };
}
