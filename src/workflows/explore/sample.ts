import type { Matrix } from '../../core/matrix.js';
import { type Encoder, featureNames, widthOf } from '../../features/encoder.js';
import { type Scaling, UNSCALED } from '../../features/scalers.js';
import { clusterProfiles } from '../../methods/clusters/profiles.js';
import type { NamedProfile } from './exploration.js';

/** The encoded rows that everything is fitted on. */
export interface Sample {
  readonly x: Matrix;
  readonly encoder: Encoder;
  readonly labels?: Float64Array;
}

const MOST_PROFILES = 50;

/** How many known frauds are in a cluster, or undefined without labels. */
export function fraudsIn({ labels }: Sample, clusters: Int32Array, cluster: number): number | undefined {
  return labels?.reduce((frauds, label, row) => frauds + Number(label === 1 && clusters[row] === cluster), 0);
}

export function namedProfiles(sample: Sample, clusters: Int32Array): NamedProfile[] {
  const names = featureNames(sample.encoder);
  const scalings = sample.encoder.flatMap((encoding) =>
    Array.from({ length: widthOf(encoding) }, () => (encoding.kind === 'number' ? encoding : UNSCALED)),
  );
  return clusterProfiles(sample.x, clusters)
    .filter((_, place, all) => place < MOST_PROFILES / 2 || place >= all.length - MOST_PROFILES / 2)
    .map(({ traits, ...size }) => ({
      ...size,
      frauds: fraudsIn(sample, clusters, size.cluster),
      traits: traits.map(({ column, mean, meanElsewhere, gap }) => ({
        feature: names[column],
        mean: unscaled(mean, scalings[column]),
        meanElsewhere: unscaled(meanElsewhere, scalings[column]),
        gap,
      })),
    }));
}

/** A 0 that was centred and stored in float32 comes back as 0, and not as its rounding error. */
function unscaled(value: number, { centre, spread }: Scaling): number {
  const original = centre + value * spread;
  return Math.abs(original) < 1e-6 * Math.abs(centre) ? 0 : original;
}
