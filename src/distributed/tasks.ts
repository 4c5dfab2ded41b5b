import { foldTask } from '../workflows/backtest.js';

/** Everything that a worker can be asked to do. */
export const tasks = [foldTask] as const;
