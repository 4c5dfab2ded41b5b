import { renderScores } from '../outputs/score.js';
import { foldTask } from '../workflows/backtest.js';
import { featuresTask } from '../workflows/features.js';
import { scoreTask } from '../workflows/score.js';
import { trialTask } from '../workflows/tune.js';

/** Everything that a worker can be asked to do. */
export const tasks = [scoreTask(renderScores), featuresTask, foldTask, trialTask] as const;
