import { describe, expect, test } from 'vitest';
import { range } from '../../src/core/arrays.js';
import { MONTHS } from '../../src/core/clock.js';
import { Random } from '../../src/core/random.js';
import { DAY, HOUR, MINUTE } from '../../src/core/time.js';
import { rowEncoder, tableEncoder } from '../../src/features/encode.js';
import { derive } from '../../src/features/encoder.js';
import { historyFeatures, planHistory } from '../../src/features/history/plan.js';
import { fitStatistic, writeEarlierRates } from '../../src/features/statistics.js';
import { NO_MODEL, withRuleNeeds } from '../../src/model/setup.js';
import { columnsThatNamePayers } from '../../src/training/dataset/attributes.js';
import { columnsOfMonths } from '../../src/training/dataset/months.js';
import { partiesOf } from '../../src/training/dataset/parties.js';
import { chooseWindows } from '../../src/training/dataset/windows.js';
import { detect } from '../../src/workflows/detect.js';
import { simulatedPayments } from '../support/payments.js';

function tableOf(cells) {
  const columns = Object.entries(cells).map(([name, values]) => {
    if (typeof values[0] === 'number') return { kind: 'number', name, values: Float64Array.from(values) };
    const levels = [...new Set(values)];
    return { kind: 'text', name, levels, codes: Int32Array.from(values, (value) => levels.indexOf(value)) };
  });
  return { rows: Object.values(cells)[0].length, columns };
}

const made = (length, make) => Array.from({ length }, (_, at) => make(at));

describe('names', () => {
  const roles = { time: 't', amount: 'a', label: 'y', entities: ['card', 'card_id', 'shop'], otherTimes: [] };
  const columns = ['card', 'card_id', 'shop', 'kind', 'shop_count_2d'].map((name) => ({ name, kind: 'text' }));
  const named = (when) => {
    const { history } = withRuleNeeds({ ...NO_MODEL, columns, roles }, { newKinds: [], compared: [when] });
    return history.features.map(({ askedAs, ...feature }) => feature);
  };

  test('every offered feature is found again from its name', () => {
    const further = { parties: ['card', 'shop'], hasEarlyLabels: true };
    const plan = planHistory({ roles, labelDelay: DAY, categories: ['kind'], further });
    expect(historyFeatures(plan).flatMap(({ name }) => named(`${name} > 0`))).toEqual(plan.features);
  });

  test('a rule may name any window, but no part of a longer word and no column', () => {
    expect(named('shop_distinct_card_id_5m>3 or shop_count_2d == "x"')).toEqual([
      { entity: 'shop', measure: 'distinct', partner: 'card_id', window: 5 * MINUTE },
    ]);
    for (const name of ['my_card_count_1h', 'card_count_1hr'])
      expect(() => named(`${name} > 0`)).toThrow('no column or feature');
  });
});

describe('windows', () => {
  function windowsFor(gap, days, isFraud = () => 0) {
    const cards = Math.max(1, Math.round(gap / HOUR));
    const rows = Math.min(20_000, (days * DAY * cards) / gap);
    const times = Float64Array.from(made(rows, (at) => (at * gap) / cards));
    const table = tableOf({ card: made(rows, (at) => `c${at % cards}`) });
    const labels = Float64Array.from(made(rows, (at) => isFraud(at % cards, times[at] / DAY)));
    const windows = chooseWindows({ table, times, schema: { roles: { entities: ['card'] } } }, labels, Infinity);
    return windows.map((window) => window / DAY);
  }
  const USUAL = [1 / 24, 1, 7, 30];

  test('follow how soon cards come back', () => {
    expect(windowsFor(DAY, 200)).toEqual(USUAL);
    expect(windowsFor(45 * DAY, 200)).toEqual([...USUAL, 365]);
    expect(windowsFor(MINUTE, 0.5)).toEqual([5 / 1440, 1 / 24, 1]);
  });

  test('reach further where fraud comes back to the same cards after months', () => {
    const relapsing = (card, day) => Number(card < 6 && Math.floor(day) % 50 === 0);
    expect(windowsFor(DAY, 200, relapsing)).toEqual([...USUAL, 365]);
  });
});

test.each([
  ['from_id', 'to_id', '', true],
  ['left', 'right', 'A', true],
  ['customer', 'terminal', '', false],
])('%s and %s, with ids that begin "%s", are parties: %s', (one, other, prefix, expected) => {
  const table = tableOf({ [one]: made(50, (at) => `${prefix}${at}`), [other]: made(50, (at) => `${prefix}${at + 9}`) });
  expect(partiesOf(table, [one, other], range(50))).toEqual(expected ? [one, other] : undefined);
});

test('a fixed attribute with many values is left out, unless it tells which payers have fraud', () => {
  const random = new Random(1);
  const payers = made(400, () => ({ town: random.next(), age: 20 + random.below(60), job: `j${random.below(90)}` }));
  const rows = made(4000, (at) => payers[at % 400]);
  const table = tableOf({
    card: made(4000, (at) => `c${at % 400}`),
    town: rows.map(({ town }) => town),
    near: rows.map(({ town }) => town + 0.03 * random.next()),
    job: rows.map(({ job }) => job),
    age: rows.map(({ age }) => age),
    sex: made(4000, (at) => `s${at % 2}`),
    items: rows.map(() => random.below(50)),
  });
  const labels = Float64Array.from(rows, ({ age }) => Number(random.next() < (age > 65 ? 0.1 : 0.005)));
  const roles = { entities: ['card'], features: ['town', 'near', 'job', 'age', 'sex', 'items'] };
  const transactions = { table, schema: { roles }, payers: ['card'] };
  expect(columnsThatNamePayers(transactions, labels, range(4000))).toEqual(['town', 'near', 'job']);
});

test('months are left out unless the rows go round the year four times', () => {
  const table = tableOf({
    Month: made(24, (at) => 1 + (at % 12)),
    claimed: made(24, (at) => (at === 0 ? '0' : MONTHS[at % 12].slice(0, 3).toUpperCase())),
    birth_month: made(24, (at) => MONTHS[at % 12]),
    week_of_month: made(24, (at) => 1 + (at % 5)),
    region: made(24, (at) => ['mar', 'dec', 'north'][at % 3]),
  });
  const schema = { roles: { features: table.columns.map(({ name }) => name) } };
  const within = (days) => {
    const times = Float64Array.from(made(24, (at) => (at * days * DAY) / 23));
    return columnsOfMonths({ table, schema, times }, range(24));
  };
  expect(within(700)).toEqual(['Month', 'claimed']);
  expect(within(1500)).toEqual([]);
});

describe('statistics of a category', () => {
  const cards = ['411111******0001', '4111 1122 2233 3344', '550000******0002', '550000******0003'];
  const table = tableOf({ card: cards, kind: ['a', 'a', 'b', 'b'], amount: [10, 30, 500, 500] });
  const known = { rows: range(4), labels: Float64Array.of(1, 1, 0, 0) };
  const encoder = [
    fitStatistic(table, 'card', { kind: 'rate', digits: 6 }, known),
    fitStatistic(table, 'kind', { kind: 'ratio', amount: 'amount' }, known),
  ];

  test("hold no more of a card than its issuer's digits, and are the same in a batch and live", () => {
    expect(encoder[0]).toMatchObject({ levels: ['411111', '550000'], values: [1.5, 0.5, 1] });
    const live = new Float32Array(2);
    rowEncoder(encoder)((name) => ({ card: cards[1], kind: 'a', amount: 30 })[name], [], live);
    expect([...live]).toEqual([1.5, 1.5]);
    expect(tableEncoder(encoder, { table })(Int32Array.of(1)).values).toEqual(live);
  });

  test('give a training row no label that it could not have known', () => {
    const ratesWith = (labels) => {
      const x = tableEncoder(encoder, { table })(known.rows);
      const order = { ranks: Float64Array.of(0, 9, 1, 20), delay: 5 };
      writeEarlierRates(x, known.rows, { encoder, table, known: { ...known, labels }, order });
      return [0, 1, 2].map((row) => x.values[2 * row]);
    };
    expect(ratesWith(known.labels)).toEqual([1, Math.fround(2 / 1.5), 1]);
    expect(ratesWith(Float64Array.of(1, 0, 0, 1))).toEqual(ratesWith(known.labels));
  });
});

test('roundness counts the zeros that an amount ends in', () => {
  expect([19.99, 0.3, 7, -50, 1000, 0].map((amount) => derive('roundness', amount))).toEqual([0, 1, 2, 3, 5, 0]);
});

test('a model keeps the features that help, and a rule changes no score', async () => {
  const rows = simulatedPayments(6000);
  const options = { method: 'boosting', set: ['trees=20'] };
  const rules = [{ name: 'many', when: 'merchant_distinct_card_5m > 1', action: 'review' }];
  const [plain, ruled] = [await detect(rows, options), await detect(rows, { ...options, rules })];
  const namesOf = ({ model }) => historyFeatures(model.history).map(({ name }) => name);
  const offered = planHistory({ roles: plain.model.roles, labelDelay: DAY, categories: [], further: {} });
  expect(namesOf(plain).length).toBeLessThan(0.7 * offered.features.length);
  expect(namesOf(ruled)).toEqual(namesOf(plain));
  expect(ruled.scores).toEqual(plain.scores);
});
