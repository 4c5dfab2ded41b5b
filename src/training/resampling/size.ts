import { InputError } from '../../core/errors.js';
import type { ResampleOptions } from './options.js';

/** How many rows the resampled class is asked to have: the larger class for `under`, and otherwise the smaller. */
export function wantedSize(options: ResampleOptions, smaller: number, larger: number): number {
  const { kind, ratio, count, confidence, margin } = options;
  if ([ratio, count, confidence ?? margin].filter((given) => given !== undefined).length > 1) {
    throw new InputError(
      'The size to resample to is given more than once.',
      'Give a ratio, or a count, or a confidence and margin.',
    );
  }
  if (confidence === undefined && margin === undefined) {
    return count ?? Math.round(kind === 'under' ? smaller / (ratio ?? 1) : larger * (ratio ?? 1));
  }
  if (kind !== 'under') {
    throw new InputError(
      `A confidence and margin size a sample, so they do not apply to "${kind}".`,
      'Give a ratio or a count.',
    );
  }
  return confidence === 1 ? larger : sampleSize(larger, confidence ?? 0.95, margin ?? 0.01);
}

/** Cochran's size for estimating any share of a finite population to within `margin`. */
function sampleSize(population: number, confidence: number, margin: number): number {
  const unbounded = (criticalValue(confidence) / (2 * margin)) ** 2;
  return Math.ceil((unbounded * population) / (unbounded + population - 1));
}

/** How many standard deviations either side of its mean hold `confidence` of a normal distribution, by Newton's method. */
function criticalValue(confidence: number): number {
  let z = 0;
  for (let round = 0; round < 50; round++) {
    // The area within z is twice the density at z, times z + z^3 / 3 + z^5 / 15 + ...
    let series = 0;
    for (let term = z, odd = 3; series + term > series; term *= (z * z) / odd, odd += 2) series += term;
    z += confidence / (Math.sqrt(2 / Math.PI) * Math.exp((-z * z) / 2)) - series;
  }
  return z;
}
