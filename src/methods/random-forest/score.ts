import { treeScorerFor } from '../trees/score.js';

/** Scores a row by the mean, over the trees, of the share of fraud in its leaf. */
export const randomForestScorer = treeScorerFor('random-forest');
