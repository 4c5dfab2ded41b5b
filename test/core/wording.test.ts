import { expect, test } from 'vitest';
import { countOfValues } from '../../src/core/wording.js';

test.each([
  [7, 'customer', '7 new customers'],
  [1, 'customer', '1 new customer'],
  [2, 'ip_address', '2 new ip_addresses'],
  [2, 'country', '2 new countries'],
  [2, 'day', '2 new days'],
  [2, 'TERMINAL_ID', '2 new TERMINAL_IDs'],
  [2, 'addr1', '2 new addr1 values'],
  [2, 'goods', '2 new goods values'],
  [1, 'paid_to', '1 new paid_to value'],
])('%i of the column %s are "%s"', (count, column, text) => {
  expect(countOfValues(count, column, 'new')).toBe(text);
});
