import { expect, test } from 'vitest';
import { createContext } from '../../src/core/context.js';
import { HOUR } from '../../src/core/time.js';
import { inspect } from '../../src/index.js';
import { readChargebacks } from '../../src/workflows/input/chargeback-file.js';
import { orders } from '../support/orders.js';
import { fileOf } from '../support/tables.js';

const payments = orders(200).map(({ is_fraud, ...row }) => row);

test.each([
  ['a bare list of ids', 'o3\no5\no8\n'],
  [
    'an id of its own, beside that of the payment',
    'id,Order ID,date\nd1,o3,2024-01-20\nd2,o5,2024-01-21\nd3,o8,2024-01-22\n',
  ],
  ['amounts that cannot be read', 'order_id,amount,date\no3,$5,2024-01-20\no5,€6,2024-01-21\no8,#REF!,2024-01-22\n'],
])('a chargeback file with %s labels every payment in it', async (_, text) => {
  expect((await inspect(payments, { chargebacks: fileOf(text) })).classes.frauds).toBe(3);
});

const schema = {
  columns: [{ name: 'step', kind: 'time', unit: 'hour' }],
  roles: { id: 'order_id', time: 'step' },
};
const read = (text) => readChargebacks(fileOf(text), schema, {}, createContext({}));

test.each([
  ['order_id\no3\n', Number.NaN],
  ['order_id,step,chargeback_step\no3,5,400\n', 400 * HOUR],
  ['order_id,disputed_at\no3,1700000000\n', 1.7e12],
  ['order_id,chargeback_date,fee\no3,2024-01-20,15\n', Date.UTC(2024, 0, 20)],
])('beside payments that count hours, %j is known at %d', async (text, knownAt) => {
  expect((await read(text)).get('o3')).toBe(knownAt);
});

test('a wrong date in a chargeback file is named', async () => {
  const dates = ['20', '21', '22', '23', '24', '55'].map((day) => `o${day},2024-01-${day}`);
  await expect(read(`order_id,chargeback_date\n${dates.join('\n')}\n`)).rejects.toThrow(/line 7.*2024-01-55/);
});
