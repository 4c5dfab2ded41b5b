import { expect, test } from 'vitest';
import { detect } from '../../src/outputs/detect.js';
import { orders } from '../support/orders.js';

const rows = orders(2000);
const quick = { method: 'logistic', history: false };

test('amounts that are all 0 claim no money, and frauds are still flagged', async () => {
  const { alerts, evaluation, warnings } = await detect(
    rows.map((row) => ({ ...row, amount: 0 })),
    { ...quick, amount: 'amount' },
  );
  expect(alerts.length).toBeGreaterThan(0);
  expect(evaluation.saving).toBeUndefined();
  expect(warnings.join()).toContain('Every amount is blank or 0');
});

test('a true fraud rate that has lost its percent sign is pointed out', async () => {
  expect((await detect(rows, { ...quick, trueFraudRate: 0.17 })).warnings.join()).toContain('write 0.17%');
  expect((await detect(rows, { ...quick, trueFraudRate: '0.17%' })).warnings.join()).not.toContain('percentage');
});

test('--genuine-only learns from known-genuine rows among blanks, and flags the blanks', async () => {
  const partly = rows.map((row, at) => ({ ...row, is_fraud: at % 2 || row.is_fraud ? null : 0 }));
  const { alerts } = await detect(partly, { genuineOnly: true, label: 'is_fraud', history: false });
  expect(alerts.filter(({ row }) => rows[row - 1].is_fraud).length).toBeGreaterThan(alerts.length / 5);
});
