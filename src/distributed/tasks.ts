import { foldTask } from '../workflows/backtest.js';
import { trialTask } from '../workflows/tune.js';

/** Everything that a worker can be asked to do. */
export const tasks = [foldTask, trialTask] as const;
