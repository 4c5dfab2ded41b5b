// Explained in docs/guides/forest-and-mixture.md.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { applyScaler, averagePrecision, fit, fitScaler, matrix, pca, rocAuc, score } from 'fraudlens';
import { chooseInput, show, ULB } from './setup.js';

const { file, isSimulated, fraudRate } = await chooseInput('forest-and-mixture', ULB, 6000);

/** Enough for these two files, whose cells hold no comma. */
function readRecords(path) {
  const bytes = readFileSync(path);
  const text = (path.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString().replaceAll('"', '');
  const [names, ...lines] = text
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(','));
  return lines.map((cells) => Object.fromEntries(names.map((name, at) => [name, cells[at]])));
}

const numbersOf = isSimulated
  ? ({ amount, time, channel }) => [Number(amount), new Date(time).getUTCHours(), Number(channel === 'online')]
  : (record) => [...ULB.features, 'Amount'].map((name) => Number(record[name]));
const records = readRecords(file);
const raw = matrix(records.map(numbersOf));

// The labels only judge. Weights restore the true fraud rate, in case the file is a sample.
const y = Uint8Array.from(records, (record) => Number(record.Class ?? record.is_fraud));
const frauds = y.reduce((total, label) => total + label, 0);
const genuineWeight = (frauds / fraudRate - frauds) / (y.length - frauds);
const weights = Float64Array.from(y, (label) => (label ? 1 : genuineWeight));

const methods = {
  forest: { kind: 'isolation-forest' },
  '1 Gaussian': { kind: 'gaussian-mixture', components: 1 },
  '4 Gaussians': { kind: 'gaussian-mixture', components: 4 },
};

const spaces = {};
for (const scale of ['none', 'standard', 'minmax', 'robust']) spaces[scale] = applyScaler(fitScaler(raw, scale), raw);
for (const components of [2, 10].filter((count) => count < raw.cols)) {
  spaces[`standard, ${components} components`] = (await pca(spaces.standard, { components })).projected;
}

const [precisions, areas] = [[], []];
for (const [space, x] of Object.entries(spaces)) {
  const [precision, area] = [{ space }, { space }];
  for (const [name, method] of Object.entries(methods)) {
    const scores = await score(await fit(method, { x }), x);
    precision[name] = averagePrecision(y, scores, weights);
    area[name] = rocAuc(y, scores);
  }
  precisions.push(precision);
  areas.push(area);
}
show('Average precision at the true fraud rate', precisions);
show('ROC-AUC', areas);
