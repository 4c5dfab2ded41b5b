import { sum } from '../../core/arrays.js';
import { breathe } from '../../core/run.js';
import { fitLinear } from '../linear/newton.js';
import type { FitContext } from '../method.js';
import type { BinnedRows } from '../trees/binning.js';
import type { Binning } from '../trees/ensemble.js';
import { levelTerms, numberTerms } from './terms.js';

/** The solver's time grows with the square of their number, and the last are rare categories, which add nothing. */
const TERMS = { always: 200, aColumn: 2, most: 400 };
/** Rows filled a term at a time: few enough that they stay in the cache between terms. */
const TILE_ROWS = 128;
const SOLVER = { loss: 'logistic', maxIterations: 100, tolerance: 1e-3 } as const;

/** Log-odds as `base` plus, for each column, the effect of the row's bin. */
interface Additive {
  readonly base: number;
  readonly effects: readonly Float32Array[];
}

/** A logistic regression on the binned columns, so that it too takes missing values and categories as they are. */
export async function fitAdditive(
  { rows, bins, stride, y, weights }: BinnedRows,
  { categories, cuts }: Binning,
  c: number,
  context: FitContext,
): Promise<Additive> {
  const total = sum(weights);
  const shares = categories.map((levels, col) => {
    const totals = new Float64Array(1 + (levels || cuts[col].length + 1));
    addWeights(totals, bins.subarray(col * stride, col * stride + rows), weights);
    return totals.map((weight) => weight / total);
  });
  const terms = shares
    .flatMap((own, col) => (categories[col] > 0 ? levelTerms(col, own, own.keys()) : numberTerms(col, own, cuts[col])))
    .sort((a, b) => b.priority - a.priority)
    .slice(0, Math.min(TERMS.most, Math.max(TERMS.always, TERMS.aColumn * categories.length)));

  // With no term at all, a column of zeros leaves the solver the intercept to find.
  const cols = Math.max(1, terms.length);
  const values = new Float32Array(rows * cols);
  for (let from = 0; from < rows; from += TILE_ROWS) {
    const count = Math.min(TILE_ROWS, rows - from);
    for (const [place, { column, values: ofBins }] of terms.entries()) {
      fillTerm(ofBins, bins, column * stride + from, count, values, from * cols + place, cols);
    }
    await breathe(context);
  }
  const data = { x: { values, rows, cols }, y, weights: Float64Array.from(weights) };
  const { coefficients, intercept } = await fitLinear(data, { ...SOLVER, c }, context);
  const effects = shares.map((own) => new Float32Array(own.length));
  for (const [place, term] of terms.entries()) {
    for (const [bin, value] of term.values.entries()) effects[term.column][bin] += coefficients[place] * value;
  }
  return { base: intercept, effects };
}

// V8 compiles a small function of its own much sooner than a loop within a long one.

function addWeights(totals: Float64Array, bins: Uint8Array, weights: Float32Array): void {
  for (let row = 0; row < bins.length; row++) totals[bins[row]] += weights[row];
}

function fillTerm(
  ofBins: Float64Array,
  bins: Uint8Array,
  first: number,
  count: number,
  values: Float32Array,
  start: number,
  step: number,
): void {
  for (let row = 0; row < count; row++) values[start + row * step] = ofBins[bins[first + row]];
}
