import type { Action } from '../../decisions/actions.js';
import type { Costs } from '../../metrics/costs.js';
import type { RankingPoint } from '../../metrics/curves.js';
import type { HeadToHead, Pair } from '../../training/evaluation/head-to-head.js';

/** A row on which the two models take different actions. */
export interface Disagreement {
  /** Its place in the input, from 1. */
  readonly row: number;
  readonly id?: string;
  readonly amount?: number;
  readonly label?: number;
  readonly actions: Pair<Action>;
  readonly scores: Pair<number>;
}

/** The figures of a run of `compare`, as result.json holds them. */
export interface ComparisonSummary extends HeadToHead {
  readonly files: readonly string[];
  readonly models: Pair<{ readonly name: string; readonly method: string; readonly file?: string }>;
  /** The first and last time of the rows that were judged, as the time column spells them. */
  readonly period?: Pair<string | number>;
  /** What both models' actions are priced at. */
  readonly costs: Costs;
  readonly curves: Pair<readonly RankingPoint[]>;
  readonly warnings: readonly string[];
  readonly seconds: number;
}

export interface ModelComparison extends ComparisonSummary {
  /** Frauds first, then by amount. */
  readonly disagreements: readonly Disagreement[];
}

export function comparisonSummary({ disagreements, ...summary }: ModelComparison): ComparisonSummary {
  return summary;
}
