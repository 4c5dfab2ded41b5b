import type { Roles } from '../../core/schema.js';
import type { TimeUnit } from '../../core/time.js';
import type { Scale } from '../../features/scalers.js';
import type { Metric } from '../../methods/neighbours/tree.js';

export interface KDistanceCurve {
  /** One less than `minSamples`, since a row counts itself. */
  readonly k: number;
  /** The distance at every half percentile, from 0 to 100. */
  readonly curve: readonly { readonly percentile: number; readonly distance: number }[];
  readonly suggestedEps: number;
}

export interface DbscanTrial {
  readonly eps: number;
  readonly minSamples: number;
  readonly clusters: number;
  readonly core: number;
  readonly border: number;
  readonly noise: number;
  /** Absent without labels. */
  readonly fraudsInNoise?: number;
}

export interface KTrial {
  readonly k: number;
  readonly inertia: number;
  /** Absent for a single cluster. */
  readonly silhouette?: number;
}

export interface NamedProfile {
  /** -1 is the noise. */
  readonly cluster: number;
  readonly rows: number;
  readonly share: number;
  readonly frauds?: number;
  /** Means are unscaled, and `gap` is their difference in standard deviations. The widest gap comes first. */
  readonly traits: readonly {
    readonly feature: string;
    readonly mean: number;
    readonly meanElsewhere: number;
    readonly gap: number;
  }[];
}

export type Density = 'core' | 'border' | 'noise';

/** The rows to draw, in file order: a random sample, every alert and every known fraud. Each array has an entry a row. */
export interface Points {
  /** In the input, from 1. */
  readonly row: Int32Array;
  /** 1 for the random sample, which alone shows true proportions. */
  readonly isSampled: Uint8Array;
  /** 1, 0, or NaN for unknown. Absent without labels. */
  readonly label?: Float64Array;
  readonly alert: Uint8Array;
  readonly kmeansCluster: Int32Array;
  /** -1 is the noise. */
  readonly dbscanCluster: Int32Array;
  readonly density: readonly Density[];
  /** Three axes. Those beyond the number of features are all 0. */
  readonly pca: readonly Float32Array[];
  /** Two axes. */
  readonly tsne: readonly Float32Array[];
  /** The number columns and history features, unscaled. NaN marks a missing value. */
  readonly columns: readonly { readonly name: string; readonly values: Float64Array }[];
}

export interface ExplorationSummary {
  readonly files: readonly string[];
  readonly rows: number;
  readonly roles: Roles;
  readonly timeUnit?: TimeUnit;
  readonly features: readonly string[];
  readonly scale: Scale;
  /** The random sample, or the whole, that every curve, count and profile describes. */
  readonly fitted: { readonly rows: number; readonly frauds?: number };
  /** The rows that the default method without labels scores highest, among all rows. */
  readonly alerts: { readonly rows: number; readonly method: string };
  readonly kDistance: KDistanceCurve;
  readonly dbscan: DbscanTrial & {
    readonly metric: Metric;
    readonly sweep: readonly DbscanTrial[];
    /** Of more than 50, only the largest and the smallest. */
    readonly profiles: readonly NamedProfile[];
  };
  readonly kmeans: {
    readonly k: number;
    readonly elbow: readonly KTrial[];
    /** How many rows the silhouettes were estimated from. */
    readonly silhouetteRows: number;
    readonly profiles: readonly NamedProfile[];
  };
  /** Each principal component's share of the variance, under each scaler. */
  readonly explainedVariance: readonly { readonly scale: Scale; readonly ratios: readonly number[] }[];
  readonly map: {
    readonly points: number;
    readonly sampled: number;
    readonly frauds?: number;
    readonly perplexity: number;
    /** The share of each point's ten nearest points that are also its ten nearest on the t-SNE map. */
    readonly neighboursKept: number;
  };
  readonly warnings: readonly string[];
}

export interface Exploration extends ExplorationSummary {
  readonly points: Points;
}

/** What result.json holds. The points are in points.csv. */
export function withoutPoints({ points: _, ...summary }: Exploration): ExplorationSummary {
  return summary;
}
