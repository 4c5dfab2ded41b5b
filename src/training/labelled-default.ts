import type { Recipe } from './recipe.js';
import { bestOf, type Candidate, type Course } from './selection.js';

/** Below this many frauds in the training period, a method that needs no labels does better. */
export const FEWEST_FRAUDS_TO_LEARN_FROM = 15;

export function labelledRecipes(_course: Course): Recipe[] {
  return [{ method: { kind: 'boosting' } }, { method: { kind: 'logistic' }, mostRows: 100_000 }];
}

export function chooseLabelled(candidates: readonly Candidate[], _course: Course): Candidate {
  return bestOf(candidates);
}
