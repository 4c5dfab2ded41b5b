import { treeScorerFor } from '../trees/score.js';

/** Scores a row by the share of fraud in its leaf. */
export const treeScorer = treeScorerFor('tree');
