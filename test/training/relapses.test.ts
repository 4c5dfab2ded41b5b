import { describe, expect, test } from 'vitest';
import { range, sum } from '../../src/core/arrays.js';
import { matrix } from '../../src/core/matrix.js';
import { Random } from '../../src/core/random.js';
import { explain, fit, score } from '../../src/methods/registry.js';
import { isSoundEnsemble } from '../../src/methods/trees/ensemble.js';
import { withStump } from '../../src/methods/trees/stump.js';
import { detect } from '../../src/workflows/detect.js';

test.each([
  ['at a cut', 0.5, [0, 1, 2]],
  ['below every cut', 0.5, [0, 4, 9]],
  ['between two cuts', 3, [0, 1, 7]],
  ['in a column that never varied', 0.5, [0]],
])('a stump %s adds its value above the threshold, and changes nothing else', async (_, threshold, seen) => {
  const random = new Random(1);
  const rowsOf = (values) => Array.from(range(600), () => [random.normal(), values[random.below(values.length)]]);
  const rows = rowsOf([...seen, Number.NaN]);
  const y = Uint8Array.from(rows, ([a, b]) => Number(a + random.normal() + (Number.isNaN(b) ? 1 : b % 2) > 1.5));
  const model = await fit({ kind: 'blend', trees: 10, linearShare: 0.2 }, { x: matrix(rows), y });
  const stumped = withStump(model, { column: 1, threshold, value: 2, covers: [9, 1] });
  expect(isSoundEnsemble(stumped)).toBe(true);
  const fresh = rowsOf([0, 0.5, 1, 2, 3, 4, 5, 9, Number.NaN]);
  const [before, after] = [await score(model, matrix(fresh)), await score(stumped, matrix(fresh))];
  for (const [row, [, b]] of fresh.entries()) expect(after[row] - before[row]).toBeCloseTo(b > threshold ? 2 : 0, 5);
  expect(sum(await explain(stumped, matrix(fresh.slice(0, 1))))).toBeCloseTo(after[0], 5);
});

describe('a training period no longer than the label delay', () => {
  const [DAYS, A_DAY, CARDS] = [80, 60, 400];
  const options = { time: 'day', timeUnit: 'day', entity: 'card', labelDelay: '25d', testFrom: 50, method: 'blend' };

  /** Only the card can tell a fraud, and it does where fraud `relapses`. */
  function payments(relapses) {
    const random = new Random(2);
    return Array.from(range(DAYS * A_DAY), (row) => {
      const card = random.below(CARDS);
      const isFraud = relapses ? card < 0.05 * CARDS : random.next() < 0.05;
      return { day: row / A_DAY, card: `c${card}`, amount: 1 + random.below(9999) / 100, is_fraud: Number(isFraud) };
    });
  }

  test("still learns that a card's known fraud foretells more, and from no later label", async () => {
    const rows = payments(true);
    const { evaluation, model, alerts } = await detect(rows, { ...options, flag: 'top:20' });
    expect(evaluation.averagePrecision).toBeGreaterThan(0.7);
    expect(JSON.stringify(alerts[0].reasons)).toContain('known fraud');
    const relabelled = rows.map((row, at) => (row.day > 25 ? { ...row, is_fraud: at % 2 } : row));
    expect((await detect(relabelled, options)).model.method.trees).toEqual(model.method.trees);
  });

  test('gives it little weight where frauds fall at random', async () => {
    const { model } = await detect(payments(false), options);
    const column = model.encoder.findIndex(({ column }) => column === 'card_frauds_30d');
    const stumps = model.method.trees.filter(({ columns }) => columns.includes(column));
    expect(column).toBeGreaterThan(-1);
    expect(sum(stumps.map(({ values }) => values[2]))).toBeLessThan(0.5);
  });
});
