export { factorLine, invertLine, solveFactored } from './cholesky';
export { addMoments } from './moments';
export { projectRows, residualRows } from './projection';
