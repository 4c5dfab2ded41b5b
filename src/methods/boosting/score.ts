import { treeScorerFor } from '../trees/score.js';

/** Scores a row by its log-odds of fraud. */
export const boostingScorer = treeScorerFor('boosting');
