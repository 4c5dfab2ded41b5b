import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createContext } from '../../src/core/context.js';
import { HOUR } from '../../src/core/time.js';
import { byTime } from '../../src/core/time-order.js';
import { asArgument } from '../../src/core/wording.js';
import { computeHistory } from '../../src/features/history/compute.js';
import { historyFeatures, planHistory } from '../../src/features/history/plan.js';
import { detect, features, scoreFiles } from '../../src/index.js';
import { fieldReader } from '../../src/model/field-reader.js';
import { historyRequestOf } from '../../src/training/dataset/history-request.js';
import { withTransactions } from '../../src/workflows/input/load.js';
import { transactionOptions } from '../../src/workflows/input/options.js';
import { scratchFolder } from '../support/scratch.js';
import { fileOf, linesOf, loaded } from '../support/tables.js';

const ROWS = 300;
const isDeclined = (row) => row % 10 === 3;
const when = (row) => new Date(Date.UTC(2025, 0, 13) + row * 7 * HOUR).toISOString().slice(0, 19).split('T');
const amountOf = (row) => 10.5 + ((row * 37) % 90);
const either = (row, declined, accepted) => (isDeclined(row) ? declined : accepted);
const feeOf = (row) => either(row, 0, (amountOf(row) * 0.03).toFixed(2));

// The column names follow each company's exports. Payment 20 has a dispute for fraud, and 21 one for its goods.
const EXPORTS = {
  Stripe: {
    header:
      'id,Created date (UTC),Amount,Currency,Captured,Decline Reason,Fee,Status,Card CVC Status,Card Brand,Customer Email',
    line: (row) => [
      `ch_${row}`,
      when(row).join(' '),
      amountOf(row),
      'usd',
      !isDeclined(row),
      either(row, 'do_not_honor', ''),
      feeOf(row),
      either(row, 'Failed', 'Paid'),
      row % 7 ? 'pass' : 'fail',
    ],
    disputes:
      'id,Dispute Created (UTC),Charge ID,Reason,Due By (UTC)\ndu_1,2025-02-01 10:00,ch_20,fraudulent,2025-02-15 10:00\ndu_2,2025-02-02 10:00,ch_21,product_not_received,2025-02-16 10:00\n',
    features: ['Amount', 'Currency', 'Card Brand'],
  },
  Adyen: {
    header:
      'Psp Reference,Creation Date,TimeZone,Currency,Amount,Acquirer Response,Raw acquirer response,Risk Scoring,3D Authentication Response,Shopper PAN,Issuer ID,Payment Method,Shopper Email',
    line: (row) => [
      `PSP${row}X`,
      when(row).join(' '),
      'CET',
      'EUR',
      amountOf(row),
      either(row, 'DECLINED', 'APPROVED'),
      either(row, '05 : Do not honor', '00 : Approved'),
      (row * 7) % 60,
      row % 2 ? 'Y' : 'N',
      String(row % 41).padStart(4, '0'),
      411_110 + (row % 12),
    ],
    disputes: [
      'Psp Reference,Record Date,Record Date TimeZone,Record Type,Dispute PSP Reference,Dispute Reason,CB Reason Code,NoF Reason Code,Payment Date,Payment Date TimeZone,Dispute End Date',
      'PSP20X,2025-02-01 11:00:00,CET,NotificationOfFraud,D1,Lost,,0,2025-01-18 20:00:00,CET,',
      'PSP20X,2025-02-05 11:00:00,CET,Chargeback,D2,No Cardholder Authorisation,4837,,2025-01-18 20:00:00,CET,2025-03-01',
      'PSP21X,2025-02-02 11:00:00,CET,NotificationOfChargeback,D3,Counterfeit Merchandise,13.4,,2025-01-19 03:00:00,CET,2025-03-02',
      'PSP21X,2025-02-03 11:00:00,CET,Chargeback,D3,Counterfeit Merchandise,13.4,,2025-01-19 03:00:00,CET,2025-03-02',
    ].join('\n'),
    features: ['Currency', 'Amount', 'Issuer ID', 'Payment Method'],
  },
  PayPal: {
    header:
      'Transaction ID,Date,Time,TimeZone,Status,Currency,Gross,Fee,Net,Balance,Balance Impact,Type,From Email Address',
    line: (row) => [
      `9AB${row}`,
      ...when(row),
      'PST',
      either(row, 'Denied', 'Completed'),
      'USD',
      amountOf(row),
      -feeOf(row),
      amountOf(row) - feeOf(row),
      (row % 30) * 55,
      either(row, 'Memo', 'Credit'),
    ],
    disputes:
      'Case ID,Disputed transaction ID,Case reason,Case filing date,Response due date\nPP-1,9AB20,Unauthorized,2025-02-01 10:00,2025-02-11\nPP-2,9AB21,Not as described,2025-02-02 10:00,2025-02-12\n',
    features: ['Currency', 'Gross', 'Type'],
  },
  Shopify: {
    header: 'Name,Id,Financial Status,Currency,Total,Created at,Outstanding Balance,Risk Level,Lineitem name,Email',
    line: (row) => [
      `#${row}`,
      5_000_000 + row,
      either(row, 'voided', 'paid'),
      'USD',
      amountOf(row),
      `${when(row).join(' ')} -0500`,
      either(row, amountOf(row), 0),
      row % 4 ? 'Low' : 'High',
    ],
    disputes: JSON.stringify({
      disputes: ['fraudulent', 'bank_cannot_process'].map((reason, at) => ({
        id: 900 + at,
        order_id: 5_000_020 + at,
        type: 'chargeback',
        reason,
        evidence_due_by: '2025-02-15T19:00:00-05:00',
        finalized_on: '2025-04-01T19:00:00-05:00',
        initiated_at: '2025-02-01T05:00:00-05:00',
      })),
    }),
    features: ['Currency', 'Total', 'Lineitem name'],
  },
};

const transactionsOf = (input, options) =>
  withTransactions(input, transactionOptions.parse(options), createContext({}), async (transactions) => transactions);

test.each(Object.keys(EXPORTS))("%s's exports need no flag", async (name) => {
  const { header, line, disputes, features } = EXPORTS[name];
  const rows = linesOf(ROWS, (row) => [...line(row), row % 3 ? 'visa' : 'mc', `u${row % 41}@example.com`]);
  const { schema, labels, losses, knownAt } = await transactionsOf(fileOf(`${header}\n${rows}`), {
    chargebacks: fileOf(disputes),
  });
  expect([schema.roles.features, schema.roles.entities]).toEqual([features, header.split(',').slice(-1)]);
  expect([...labels.subarray(20, 24)]).toEqual([1, 0, 0, Number.NaN]);
  expect([losses[22], losses[23], knownAt[20]]).toEqual([amountOf(22), 0, Date.UTC(2025, 1, 1, 10)]);
});

const withStatus = (more) =>
  Array.from({ length: ROWS }, (_, row) => ({
    amount: amountOf(row),
    status: either(row, 'declined', 'approved'),
    ...more(row),
  }));

test('a column under any name that parts the declined from the rest is no feature', async () => {
  const rows = withStatus((row) => ({
    x: either(row, null, row % 9),
    y: either(row, row % 4, 7),
    z: either(row, 0, row % 2),
  }));
  expect((await loaded(rows)).roles.features).toEqual(['amount', 'z']);
});

test.each([
  ['declined', (row) => either(row, 1, null), '1'],
  ['approved', (row) => (row === 0 ? null : either(row, 0, 1)), '0'],
])('a flag named %s marks the declined payments, though it has blanks', async (column, flagOf, value) => {
  const rows = Array.from({ length: ROWS }, (_, row) => ({ amount: amountOf(row), [column]: flagOf(row) }));
  expect((await loaded(rows)).roles).toMatchObject({ declined: { column, values: [value] }, features: ['amount'] });
});

test('declined payments keep their labels where frauds were found among them, or on request', async () => {
  const labelOf = async (every, options) =>
    (
      await transactionsOf(
        withStatus((row) => ({ is_fraud: row % every === 0 })),
        options,
      )
    ).labels[3];
  expect([await labelOf(7, {}), await labelOf(20, {}), await labelOf(20, { declined: 'none' })]).toEqual([
    0,
    Number.NaN,
    0,
  ]);
});

test('score judges declined payments as detect did', async () => {
  const judgedRows = async (every) => {
    const rows = withStatus((row) => ({ is_fraud: row % every === 0 }));
    const { model } = await detect(rows, { method: 'logistic' });
    return (await scoreFiles(model, rows)).performance.rows;
  };
  expect([await judgedRows(7), await judgedRows(4)]).toEqual([ROWS, ROWS - ROWS / 10]);
});

test('a live payment is read as the row of its file was', async () => {
  const rows = [
    { Date: '2025-11-02', Time: 15000, TimeZone: 'PDT', amount: 5, type: 'credit' },
    { Date: '2025-11-02', Time: 231000, TimeZone: 'Europe/Paris', amount: 6, type: 'debit' },
  ];
  const { columns, types } = await loaded(rows);
  const live = (name, given) =>
    given.map(
      fieldReader(
        types,
        types.find((type) => type.name === name),
      ),
    );
  expect([columns.Date, columns.amount]).toEqual([
    [Date.UTC(2025, 10, 2, 8, 50), Date.UTC(2025, 10, 2, 22, 10)],
    [-5, 6],
  ]);
  expect([live('Date', rows), live('amount', rows)]).toEqual([columns.Date, columns.amount]);
  expect(live('Date', [{ Date: 1_762_073_400 }, { Date: 1_762_073_400_000 }, { Date: '1762073400' }])).toEqual(
    Array(3).fill(columns.Date[0]),
  );
  expect(() => live('Date', [{ Date: 4_111_111_111_111 }])).toThrow(/not a valid time/);
});

test('rows of one time go the way that their file does', () => {
  const orderOf = (...times) => [...times.keys()].sort(byTime(Float64Array.from(times)));
  expect([orderOf(9, 5, 5, 1), orderOf(1, 5, 5, 9), orderOf(9, 5, 5, 7)]).toEqual([
    [3, 2, 1, 0],
    [0, 1, 2, 3],
    [1, 2, 3, 0],
  ]);
});

test('a converted amount that checkout lacks is worked out at the last rate of the file', async () => {
  const rows = Array.from({ length: ROWS }, (_, row) => {
    const [currency, rate] = row % 2 ? ['usd', 1] : ['eur', row < 100 ? 1.3 : 1.09];
    return {
      created: when(row).join(' '),
      amount: amountOf(row),
      currency,
      converted_amount: +(amountOf(row) * rate).toFixed(2),
    };
  });
  const { types } = await loaded(rows.toReversed());
  const read = fieldReader(types, types[3]);
  const eur = { amount: 80.25, currency: 'EUR' };
  expect([eur, { ...eur, converted_amount: 90 }, { amount: 5, currency: 'usd' }].map(read)).toEqual([87.47, 90, 5]);
  expect(() => read({ amount: 5, currency: 'jpy' })).toThrow(/"converted_amount" is missing.*JPY/);
});

test('of payments in one minute of a newest-first file, the top one is the last', async () => {
  const lines = [
    'T5,2025-03-02 09:00',
    'T4,2025-03-01 10:00',
    'T3,2025-03-01 10:00',
    'T2,2025-03-01 10:00',
    'T1,2025-02-20 08:07',
  ];
  const file = fileOf(`id,created,card,amount\n${lines.map((line, at) => `${line},K1,${at + 1}`).join('\n')}\n`);
  const out = scratchFolder();
  await features(file, { entity: 'card', out });
  expect((await loaded(join(out, 'features.csv'))).columns.card_count_1h).toEqual([1, 3, 2, 1, 1]);
  const { table, schema } = await transactionsOf(file, { entity: 'card' });
  const plan = planHistory(historyRequestOf(schema, undefined, undefined));
  const { values, cols } = await computeHistory(plan, table, undefined);
  const count = historyFeatures(plan).findIndex(({ name }) => name === 'card_count_1h');
  expect(lines.map((_, row) => values[row * cols + count])).toEqual([1, 3, 2, 1, 1]);
});

test.each(['Risk Note', 'cost $USD', 'it\'s "x"'])('a hint can be pasted where it names %s', (name) => {
  expect(execFileSync('sh', ['-c', `printf %s ${asArgument(name)}`], { encoding: 'utf8' })).toBe(name);
});
