import { fit, type MethodSpec, score } from '../../src/methods/registry.js';
import { averagePrecision, rocAuc } from '../../src/metrics/ranking.js';
import { resample } from '../../src/training/resampling/resample.js';
import { type BenchCase, halves } from '../case.js';

function classifier(name: string, input: string, target: number, spec: MethodSpec): BenchCase {
  return {
    name,
    input,
    target,
    intel: name !== 'svm-linear-large',
    async work(data) {
      const { train, test } = halves(data);
      const scores = await score(await fit(spec, train), test.x);
      return () => ({ averagePrecision: averagePrecision(test.y, scores) });
    },
    holds: (ours, peers) => peers.every((peer) => ours.averagePrecision >= peer.averagePrecision - 0.005),
  };
}

export const cases: BenchCase[] = [
  classifier('svm-rbf', 'ulb-scaled', 3, { kind: 'svm', kernel: 'rbf', c: 1 }),
  classifier('svm-poly', 'ulb-scaled', 3, { kind: 'svm', kernel: 'poly', degree: 3, c: 1 }),
  classifier('svm-linear', 'ulb-scaled', 3, { kind: 'svm', kernel: 'linear', c: 0.1 }),
  classifier('svm-linear-large', 'ulb-like-285k', 2, { kind: 'svm', kernel: 'linear', c: 0.1 }),
  classifier('logistic', 'ulb-like-285k', 2, { kind: 'logistic' }),
  {
    name: 'one-class-svm',
    input: 'ulb-scaled',
    target: 4,
    async work({ x, y }) {
      const scores = await score(await fit({ kind: 'one-class-svm', nu: 0.05 }, { x }), x);
      return () => ({ rocAuc: rocAuc(y, scores) });
    },
    holds: (ours, [peer]) => ours.rocAuc >= peer.rocAuc - 0.005,
  },
  {
    name: 'smote',
    input: 'ulb-like-285k',
    target: 2,
    async work({ x, y }) {
      const { rows } = (await resample({ x, y }, { kind: 'smote' })).x;
      return () => ({ rows });
    },
    holds: (ours, [peer]) => ours.rows === peer.rows,
  },
];
