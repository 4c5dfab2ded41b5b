import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cheapestChoices } from '../../../src/metrics/cost-curves.js';
import { cheapestThreshold } from '../../../src/metrics/thresholds.js';
import { ledgerOf } from '../../../src/outputs/report/detect/findings.js';
import { compareAt } from '../../../src/outputs/report/detect/strategies.js';
import { detect } from '../../../src/workflows/detect.js';
import { orders } from '../../support/orders.js';

const rows = orders();

test.each([
  { flag: 'expected-cost' },
  { flag: 'expected-cost', trueFraudRate: '1%' },
  { flag: 'cost' },
  { flag: 'top:5%' },
])('the page prices another cost of a check as a run at that cost does: %j', async (given) => {
  const options = { ...given, method: 'logistic', entity: 'none', rule: ['distance > 2'] };
  const first = await detect(rows, { ...options, checkCost: 5 });
  const ledger = JSON.parse(JSON.stringify(ledgerOf(first, first.evaluation)));
  for (const checkCost of [0, 0.35, 5, 22, 900]) {
    const { evaluation, policy } = await detect(rows, { ...options, checkCost });
    const { all, model } = compareAt(ledger, checkCost);
    const single =
      given.flag === 'cost' ? [] : [{ name: 'Model, best single threshold', ...evaluation.cheapestThreshold }];
    expect(all.map(({ name, checks, caught, saving }) => [name, checks, caught, saving])).toEqual(
      [...evaluation.baselines, ...single, { name: 'Model', outcome: evaluation.outcome }].map(({ name, outcome }) => [
        name,
        outcome.checks,
        outcome.caught,
        expect.closeTo(outcome.money.saving, 6),
      ]),
    );
    expect(model.threshold).toBeCloseTo(policy.threshold, 9);
  }
});

test('with a daily capacity the alerts stay, and only their price changes', async () => {
  const detection = await detect(rows, { method: 'logistic', entity: 'none', dailyCapacity: 2 });
  const { checks, money } = detection.evaluation.outcome;
  const { model } = compareAt(ledgerOf(detection, detection.evaluation), 7);
  expect(model).toMatchObject({ checks, saving: expect.closeTo(money.saving - 2 * checks, 6) });
});

test('the hull of choices holds the cheapest threshold at every cost, ties included', () => {
  const row = fc.tuple(fc.nat(1), fc.nat(8), fc.nat(20));
  const property = fc.property(fc.array(row, { minLength: 1, maxLength: 40 }), fc.nat(24), (drawn, halves) => {
    const column = (at) => Float64Array.from(drawn, (cells) => cells[at]);
    const scored = { truth: { y: new Uint8Array(column(0)), losses: column(2) }, scores: column(1) };
    const choice = cheapestChoices(scored, scored).find(({ fromCheckCost }) => halves / 2 >= fromCheckCost);
    expect(choice.threshold).toBe(cheapestThreshold(scored.truth, scored.scores, halves / 2));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
