import { expect, test } from 'vitest';
import { maskCardNumbers } from '../../src/core/card-numbers.js';
import { withoutPasswords } from '../../src/core/passwords.js';

test.each([
  ['card 4111111111111111 failed', 'card ****1111 failed'],
  ['no.4111 1111 1111 1234', 'no.****1234'],
  ['3782-822463-10005', '****0005'],
  ['score 0.1234567890123456', 'score 0.1234567890123456'],
  ['2024-03-01 12:00, order 123456789012', '2024-03-01 12:00, order 123456789012'],
])('%s is shown as %s', (text, shown) => expect(maskCardNumbers(text)).toBe(shown));

test.each([
  ['postgres://app:s3c@r/et@db:5432/x', 'postgres://app@db:5432/x'],
  ['redis://:secret@localhost:6379', 'redis://@localhost:6379'],
  ['postgres://db/x?user=a&password=secret&ssl=1', 'postgres://db/x?user=a&password=&ssl=1'],
  ['redis://localhost:6379', 'redis://localhost:6379'],
])('%s is shown as %s', (text, shown) => expect(withoutPasswords(text)).toBe(shown));
