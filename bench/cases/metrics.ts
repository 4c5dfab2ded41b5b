import { averagePrecision, rocAuc } from '../../src/metrics/ranking.js';
import type { BenchCase } from '../case.js';

export const cases: BenchCase[] = [
  {
    name: 'ranking-metrics',
    input: 'scores-6m',
    target: 5,
    async work({ x, y }) {
      const found = { rocAuc: rocAuc(y, x.values), averagePrecision: averagePrecision(y, x.values) };
      return () => found;
    },
    holds: (ours, [peer]) => Object.keys(ours).every((name) => Math.abs(ours[name] - peer[name]) < 1e-9),
  },
];
