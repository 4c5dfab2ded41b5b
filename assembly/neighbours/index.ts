export { growLevel, joinBoxes } from './build';
export { findKNearest } from './k-nearest';
export { findNearest, keyByLeaf } from './nearest';
