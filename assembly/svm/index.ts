export { explainRows, scoreRows } from './expansion';
export { applyMoves, fillMatrix } from './gradient';
export { optimisePairs } from './pairs';
export { kernelArguments, packPanels } from './similarity';
