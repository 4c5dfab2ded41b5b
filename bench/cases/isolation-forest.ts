import { fit, score } from '../../src/methods/registry.js';
import { rocAuc } from '../../src/metrics/ranking.js';
import type { BenchCase } from '../case.js';

export const cases: BenchCase[] = [
  {
    name: 'isolation-forest',
    input: 'ulb-like-285k',
    target: 3,
    async work({ x, y }) {
      const scores = await score(await fit({ kind: 'isolation-forest', trees: 100 }, { x }), x);
      return () => ({ rocAuc: rocAuc(y, scores) });
    },
    holds: (ours, [peer]) => ours.rocAuc >= peer.rocAuc - 0.01,
  },
];
