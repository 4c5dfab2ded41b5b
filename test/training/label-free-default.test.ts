import { expect, test } from 'vitest';
import { Random } from '../../src/core/random.js';
import { numbersOf } from '../../src/core/table.js';
import { featureNames } from '../../src/features/encoder.js';
import { averagePrecision } from '../../src/metrics/ranking.js';
import { openSource } from '../../src/table/source.js';
import { detect } from '../../src/workflows/detect.js';
import { orders } from '../support/orders.js';
import { sharedData, testWithSharedData } from '../support/shared-data.js';

testWithSharedData(
  "on ULB without labels, weighted AP is over twice an isolation forest's published 0.23",
  async () => {
    const file = sharedData('ulb/creditcard_sample.csv.gz');
    const source = await openSource(file);
    const y = numbersOf(await source.read([{ name: 'Class', kind: 'label' }]).finally(() => source.close()), 'Class');
    const { scores } = await detect(file, { ignore: 'Class' });
    expect(
      averagePrecision(
        y,
        scores,
        y.map((label) => (label ? 1 : 13.2)),
      ),
    ).toBeGreaterThan(0.46);
  },
);

test("it finds an amount that is usual in the file and odd for its customer, from a few of history's features", async () => {
  const random = new Random(1);
  const rows = orders(3000).map(({ time, customer }) => ({
    time,
    customer,
    amount: Math.round((10 + 3 * Number(customer.slice(1))) * (0.8 + 0.4 * random.next())),
  }));
  Object.assign(rows[2500], { customer: 'c5', amount: 150 });
  const { alerts, model } = await detect(rows, { entity: 'customer' });
  expect(alerts[0].row).toBe(2501);
  expect(featureNames(model.encoder).filter((name) => !name.includes('time'))).toEqual([
    'amount',
    'log(customer_count_1h)',
    'log(customer_count_1d)',
    'customer_settled_ratio_30d',
  ]);
});

test('heavy-tailed amounts are taken as logarithms, and their unit makes no difference', async () => {
  const inUnits = (unit) => orders(1000).map(({ amount, distance }) => ({ amount: amount * unit, distance }));
  const [large, small] = [await detect(inUnits(1)), await detect(inUnits(128))];
  expect(featureNames(large.model.encoder)).toContain('relative-log(amount)');
  expect(small.alerts.map(({ row }) => row)).toEqual(large.alerts.map(({ row }) => row));
});

test('a column of numbers can be the segment, with or without labels', async () => {
  const rows = orders(2000).map(({ distance, is_fraud }, row) => ({
    shop: row % 2,
    distance: distance + 100 * (row % 2),
    is_fraud,
  }));
  rows[1000].distance = 100;
  const { alerts } = await detect(rows, { segment: 'shop', ignore: 'is_fraud' });
  expect(alerts[0]).toMatchObject({ row: 1001, reasons: [{ column: 'distance' }] });
  expect((await detect(rows, { segment: 'shop', features: 'distance' })).model.method.kind).toBe('segmented');
  await expect(detect(rows, { segment: 'shop', method: 'boosting' })).rejects.toThrow(/--segment cannot be used/);
});
