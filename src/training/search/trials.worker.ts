import { answerItems } from '../../compute/pool.js';
import { runFoldTrial } from './fold-trial.js';

answerItems(runFoldTrial);
