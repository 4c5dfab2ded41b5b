import { expect, test } from 'vitest';
import { formatDuration, parseDuration, parseIsoTime, toMilliseconds } from '../../src/core/time.js';

test.each([
  '2024-03-01',
  '2024-03-01 00:00:00',
  '2024-03-01T00:00Z',
  '2024-03-01T01:00:00.000+01:00',
  '2024-02-29T22:00-0200',
  '2024-03-01 02:00+02',
])('%s is midnight UTC on 1 March', (text) => expect(parseIsoTime(text)).toBe(Date.UTC(2024, 2, 1)));

test.each(['2023-02-29', '2024-04-31', '2024-13-01', '01/03/2024', 'March 1', ''])('"%s" is no ISO time', (text) => {
  expect(parseIsoTime(text)).toBeNaN();
});

test('a number is a time only in a column that has a unit', () => {
  expect(toMilliseconds(1700000060, 'second') - toMilliseconds('1700000001', 'second')).toBe(59_000);
  expect(toMilliseconds(20240301, undefined)).toBeNaN();
});

test('durations are written in their largest whole unit', () => {
  expect(['90m', '24h', '2w', '1.5d'].map(parseDuration).map(formatDuration)).toEqual(['90m', '1d', '14d', '36h']);
});
