import { Command } from 'commander';
import { expect, test } from 'vitest';
import { addFlags, readFlags } from '../../src/cli/flags.js';
import { detectOptions } from '../../src/workflows/detect.js';

function read(flag, ...values) {
  const program = new Command();
  addFlags(program, detectOptions.shape);
  program.parse(
    values.flatMap((value) => [flag, value]),
    { from: 'user' },
  );
  return detectOptions.parse(readFlags(program, detectOptions.shape));
}

test('repeated conditions stay apart, with their own commas', () => {
  const conditions = ['amount > 500', 'country in ("DE", "FR")'];
  expect(read('--rule', ...conditions).rule).toEqual(conditions);
});

test('repeated lists and settings add up', () => {
  expect(read('--ignore', 'a,b', 'c').ignore).toEqual(['a', 'b', 'c']);
  expect(read('--set', 'eps=5', 'minSamples=56').set).toEqual({ eps: 5, minSamples: 56 });
});

test.each([
  ['--where', 'a > 1', 'b > 1'],
  ['--seed', '1', '2'],
])('%s is refused when it is given twice', (flag, ...values) => {
  expect(() => read(flag, ...values)).toThrow(`${flag} was given more than once`);
});
