import { expect } from 'vitest';
import { indexesWhere } from '../../src/core/arrays.js';
import { numbersOf, takeTableRows, textOf } from '../../src/core/table.js';
import { DAY } from '../../src/core/time.js';
import { computeHistory } from '../../src/features/history/compute.js';
import { historyFeatures, planHistory } from '../../src/features/history/plan.js';
import { openSource } from '../../src/table/source.js';
import { sharedData, testWithSharedData } from '../support/shared-data.js';

const roles = {
  time: 'TX_DATETIME',
  amount: 'TX_AMOUNT',
  label: 'TX_FRAUD',
  entities: ['CUSTOMER_ID', 'TERMINAL_ID'],
  otherTimes: [],
};
const published = [1, 7, 30].flatMap((days) => [
  ['CUSTOMER_ID', `NB_TX_${days}DAY_WINDOW`, `count_${days}d`],
  ['CUSTOMER_ID', `AVG_AMOUNT_${days}DAY_WINDOW`, `mean_${days}d`],
  ['TERMINAL_ID', `NB_TX_${days}DAY_WINDOW`, `labelled_${days}d`],
  ['TERMINAL_ID', `RISK_${days}DAY_WINDOW`, `fraud_rate_${days}d`],
]);

const read = async (file, kinds) =>
  (await openSource(sharedData(`handbook/${file}.parquet`))).read(kinds.map(([name, kind]) => ({ name, kind })));

testWithSharedData("counts, means and risks are the Handbook's own, apart from ties within a second", async () => {
  const whole = await read('transactions', [
    ['TRANSACTION_ID', 'number'],
    ['TX_DATETIME', 'time'],
    ['TX_AMOUNT', 'number'],
    ['TX_FRAUD', 'label'],
    ...roles.entities.map((name) => [name, 'text']),
  ]);
  const allTimes = numbersOf(whole, 'TX_DATETIME');
  const isNear = (row) => allTimes[row] >= Date.UTC(2018, 5, 17) && allTimes[row] < Date.UTC(2018, 7, 15);
  const table = takeTableRows(whole, indexesWhere(whole.rows, isNear));
  const plan = planHistory({ roles, labelDelay: 7 * DAY, categories: [] });
  const { values, cols } = await computeHistory(plan, table, undefined);
  const book = await read('published_features', [
    ['TRANSACTION_ID', 'number'],
    ...published.map(([entity, theirs]) => [`${entity}_${theirs}`, 'number']),
  ]);
  const [firstId] = numbersOf(table, 'TRANSACTION_ID');
  const rows = numbersOf(book, 'TRANSACTION_ID').map((id) => id - firstId);
  const times = numbersOf(table, 'TX_DATETIME');
  expect(book.rows).toBe(201_295);
  for (const [entity, theirs, ours] of published) {
    const col = historyFeatures(plan).findIndex(({ name }) => name === `${entity}_${ours}`);
    const { codes } = textOf(table, entity);
    const isTied = (row) =>
      [-3, -2, -1, 1, 2, 3].some((step) => times[row + step] === times[row] && codes[row + step] === codes[row]);
    // The book writes a risk of 0 where there is no payment to take it from.
    const differing = numbersOf(book, `${entity}_${theirs}`).filter(
      (expected, at) =>
        Math.abs((values[rows[at] * cols + col] || 0) - expected) > 1e-6 * (1 + expected) && !isTied(rows[at]),
    );
    expect([ours, differing.length]).toEqual([ours, 0]);
  }
});
