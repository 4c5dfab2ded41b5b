// Explained in docs/guides/svm-kernels.md.
import { tune } from 'fraudlens';
import { chooseInput, show, ULB } from './setup.js';

const { file, folder, isSimulated, fraudRate } = await chooseInput('svm-kernels', ULB, 5000);

// Each kernel tries only the options that it has: the linear one has no gamma, and the RBF no degree.
const grid = isSimulated
  ? { kernel: ['linear', 'poly', 'rbf'], c: [0.1, 1], gamma: [0.01, 0.1], degree: [2] }
  : { kernel: ['linear', 'poly', 'rbf'], c: [0.01, 0.1, 1, 10], gamma: [0.001, 0.01, 0.1], degree: [2, 3] };
const { curves, best, test } = await tune(file, {
  method: 'svm',
  grid,
  folds: 3,
  // A kernel's work grows faster than its rows, so each fit keeps ten genuine rows for each fraud.
  resample: 'under',
  set: { 'resample.ratio': 0.1 },
  ...(isSimulated && { entity: 'none', split: 'stratified' }),
  trueFraudRate: fraudRate,
  out: folder,
});

for (const { series, option, held, points } of curves.filter(({ option }) => option !== 'degree')) {
  show(
    `Average precision against ${option}, for ${series}${held ? ` at ${JSON.stringify(held)}` : ''}`,
    points.map(({ value, training, validation }) => ({
      [option]: value,
      training: training.mean,
      validation: validation.mean,
      spread: validation.deviation,
    })),
  );
}
const interval = test.averagePrecisionInterval.map((bound) => bound.toFixed(3)).join(' to ');
console.log(`\nBest: ${JSON.stringify(best.settings)}`);
console.log(`On the test rows its average precision is ${test.averagePrecision.toFixed(3)} (${interval}).`);
console.log(`The curves are drawn in ${folder}/report.html`);
