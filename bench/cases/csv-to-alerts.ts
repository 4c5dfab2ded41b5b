import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { rocAuc } from '../../src/metrics/ranking.js';
import type { BenchCase } from '../case.js';

export const cases: BenchCase[] = [
  {
    name: 'csv-to-alerts',
    input: 'ulb-like-285k',
    target: 1.5,
    peerProcess: (folder) => ['peers.py', 'run', folder, 'csv-to-alerts'],
    // Ours also writes every score, the reasons, the model and the report.
    command: ({ folder }) => [
      ...['detect', join(folder, 'ulb-like-285k.csv'), '--out', join(folder, 'csv-to-alerts')],
      ...['--ignore', 'Class', '--method', 'isolation-forest', '--scale', 'robust'],
    ],
    async work({ y, folder }) {
      const lines = readFileSync(join(folder, 'csv-to-alerts/scores.csv'), 'utf8').trimEnd().split('\n').slice(1);
      const scores = lines.map((line) => Number(line.split(',')[2]));
      return () => ({ rocAuc: rocAuc(y, scores) });
    },
    holds: (ours, [peer]) => ours.rocAuc >= peer.rocAuc - 0.01,
  },
];
