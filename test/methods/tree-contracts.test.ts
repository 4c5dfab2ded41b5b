import { blend } from '../../src/methods/blend/fit.js';
import { blendScorer } from '../../src/methods/blend/score.js';
import { boosting } from '../../src/methods/boosting/fit.js';
import { boostingScorer } from '../../src/methods/boosting/score.js';
import { randomForest } from '../../src/methods/random-forest/fit.js';
import { randomForestScorer } from '../../src/methods/random-forest/score.js';
import { decisionTree } from '../../src/methods/tree/fit.js';
import { treeScorer } from '../../src/methods/tree/score.js';
import { methodContract } from '../support/contract.js';

methodContract(boosting, boostingScorer, {
  trees: 30,
  sampleSize: 400,
  rowShare: 0.8,
  columnShare: 0.6,
  randomCuts: true,
});
methodContract(randomForest, randomForestScorer, { trees: 25, sampleSize: 300, minLeaf: 2 });
methodContract(decisionTree, treeScorer, { depth: 20, minLeaf: 1 });
methodContract(blend, blendScorer, { trees: 10, linearShare: 0.5 });
