/** npx tsx bench/labelled.ts [PEER.jsonl]: the default with labels beside LightGBM, on the folds of quality.py. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sum } from '../src/core/arrays.js';
import { detect } from '../src/index.js';
import { printHeadings, printRow } from './markdown.js';
import { PYTHON, SHARED } from './peers.js';
import { timeProcess } from './process.js';

const LEAST_MEAN_GAIN = 0.01;
const MOST_LOSS_ON_A_FILE = 0.02;

/** Only roles and the true fraud rate are given. PaySim's balances and its old rule are left out, as the peer does. */
const OPTIONS: Record<string, Parameters<typeof detect>[1]> = {
  'ulb/creditcard_sample.csv.gz': { label: 'Class', time: 'Time', trueFraudRate: '0.1727%' },
  'banksim/banksim_sample.csv.gz': { label: 'fraud', time: 'step', timeUnit: 'day' },
  'paysim/paysim_sample.csv.gz': {
    label: 'isFraud',
    time: 'step',
    timeUnit: 'hour',
    trueFraudRate: '0.1291%',
    ignore: ['oldbalanceOrg', 'newbalanceOrig', 'oldbalanceDest', 'newbalanceDest', 'isFlaggedFraud'],
  },
  'insurance/fraud_oracle.csv.gz': { label: 'FraudFound_P', time: 'Year', timeUnit: 'year', id: 'PolicyNumber' },
};

interface Fold {
  readonly file: string;
  readonly from: number;
  readonly until: number;
  readonly ap: number;
}

function peerFolds(saved: string | undefined): Fold[] {
  const printed = saved
    ? readFileSync(saved, 'utf8')
    : timeProcess([PYTHON, join(SHARED, 'peers/quality.py'), 'labelled'], 1).output;
  return printed
    .split('\n')
    .filter((line) => line.includes('"file"'))
    .map((line) => JSON.parse(line));
}

const mean = (values: number[]): number => sum(values) / values.length;
const signed = (value: number): string => `${value < 0 ? '' : '+'}${value.toFixed(4)}`;

printHeadings(['File', 'Test rows from', 'Chosen', 'fraudlens', 'LightGBM', 'Difference']);
const gains = new Map<string, number[]>();
for (const { file, from, until, ap } of peerFolds(process.argv[2])) {
  const options = { ...OPTIONS[file], trainUntil: from, testFrom: from, testUntil: until };
  const { evaluation, method } = await detect(join(SHARED, 'data', file), options);
  const ours = evaluation?.averagePrecision ?? Number.NaN;
  gains.set(file, [...(gains.get(file) ?? []), ours - ap]);
  printRow([file, String(from), method.kind, ours.toFixed(4), ap.toFixed(4), signed(ours - ap)]);
}

const overall = mean([...gains.values()].flat());
const worst = Math.min(...[...gains.values()].map(mean));
const isMet = overall >= LEAST_MEAN_GAIN && worst >= -MOST_LOSS_ON_A_FILE;
console.log(`\nMean difference ${signed(overall)}, worst file ${signed(worst)}: ${isMet ? 'met' : 'MISSED'}`);
process.exitCode = isMet ? 0 : 1;
