// A lower triangle is stored line after line, in float64.

function lineOf(triangle: usize, row: i32): usize {
  return triangle + usize(row) * usize(row + 1) * 4;
}

function dot(one: usize, other: usize, count: i32): f64 {
  let low = f64x2.splat(0);
  let high = low;
  for (const end = one + (count & -4) * 8; one < end; one += 32, other += 32) {
    low = f64x2.add(low, f64x2.mul(v128.load(one), v128.load(other)));
    high = f64x2.add(high, f64x2.mul(v128.load(one, 16), v128.load(other, 16)));
  }
  low = f64x2.add(low, high);
  let total = f64x2.extract_lane(low, 0) + f64x2.extract_lane(low, 1);
  for (let at = 0; at < (count & 3); at++) total += load<f64>(one + at * 8) * load<f64>(other + at * 8);
  return total;
}

function subtractScaled(totals: usize, factor: f64, values: usize, count: i32): void {
  const factors = f64x2.splat(factor);
  for (const end = values + (count & -2) * 8; values < end; values += 16, totals += 16) {
    v128.store(totals, f64x2.sub(v128.load(totals), f64x2.mul(factors, v128.load(values))));
  }
  if (count & 1) store<f64>(totals, load<f64>(totals) - factor * load<f64>(values));
}

/** Turns `values` into the x of `lower · x = values`. */
function solveForward(lower: usize, size: i32, values: usize): void {
  for (let row = 0; row < size; row++) {
    const line = lineOf(lower, row);
    store<f64>(values + row * 8, (load<f64>(values + row * 8) - dot(line, values, row)) / load<f64>(line + row * 8));
  }
}

/**
 * Turns a line of a symmetric matrix into that of its Cholesky factor, once the lines above are done. Returns the
 * share of its diagonal entry that those lines leave unexplained.
 */
export function factorLine(lower: usize, row: i32): f64 {
  const line = lineOf(lower, row);
  solveForward(lower, row, line);
  const diagonal = load<f64>(line + row * 8);
  const left = diagonal - dot(line, line, row);
  store<f64>(line + row * 8, Math.sqrt(left));
  return left / diagonal;
}

/** Turns `values` into the x of `lower · lower' · x = values`. */
export function solveFactored(lower: usize, size: i32, values: usize): void {
  solveForward(lower, size, values);
  for (let row = size - 1; row >= 0; row--) {
    const line = lineOf(lower, row);
    const solved = load<f64>(values + row * 8) / load<f64>(line + row * 8);
    store<f64>(values + row * 8, solved);
    subtractScaled(values, solved, line, row);
  }
}

/** Fills a line of the inverse, which starts as zeros, once the lines above are done. */
export function invertLine(lower: usize, row: i32, inverse: usize): void {
  const line = lineOf(lower, row);
  const out = lineOf(inverse, row);
  const reciprocal = 1 / load<f64>(line + row * 8);
  for (let above = 0; above < row; above++) {
    subtractScaled(out, load<f64>(line + above * 8) * reciprocal, lineOf(inverse, above), above + 1);
  }
  store<f64>(out + row * 8, reciprocal);
}
