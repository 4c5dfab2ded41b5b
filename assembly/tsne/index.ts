export { calibrate } from './affinities';
export { buildCells } from './cells';
export { moveRows, repel } from './forces';
