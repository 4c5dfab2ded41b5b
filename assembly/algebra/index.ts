export { addMoments } from './moments';
export { projectRows, residualRows } from './projection';
