// Explained in docs/guides/resampling.md.
import { detect, resampleTable } from 'fraudlens';
import { chooseInput, PAYSIM, show } from './setup.js';

const { file, folder, isSimulated, fraudRate } = await chooseInput('resampling', PAYSIM, 12_000);

// PaySim cancels the frauds that it detects, so its four balance columns give the answer away.
const columns = { features: isSimulated ? ['category', 'channel', 'amount'] : ['type', 'amount'], entity: 'none' };
const rows = { ...columns, sample: 500_000 };
const oldRule = isSimulated ? { rule: ['amount > 500'] } : { baseline: 'isFlaggedFraud' };

const results = [];
let rule;
for (const resample of ['none', 'under', 'over', 'smote']) {
  for (const method of ['logistic', 'tree']) {
    // Only the training rows are resampled. The test rows keep their balance, and are weighted to the true rate.
    const { evaluation } = await detect(file, {
      ...rows,
      ...oldRule,
      method,
      resample,
      trueFraudRate: fraudRate,
      flag: 'recall:50%',
    });
    const { checks, caught, precision } = evaluation.outcome;
    results.push({ method, resample, 'average precision': evaluation.averagePrecision, checks, caught, precision });
    rule = evaluation.baselines.at(-1);
  }
}
show(
  'Aiming to catch half of the frauds',
  results.sort((a, b) => a.method.localeCompare(b.method)),
);
const { checks, caught, missed, precision } = rule.outcome;
show('The old rule', [{ rule: rule.name, checks, caught, missed, precision }]);

await resampleTable(file, { ...rows, kind: 'smote', out: folder });
console.log(`What SMOTE adds is drawn in ${folder}/report.html`);
