import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { setThreads } from '../../src/compute/parallel.js';
import { Workspace } from '../../src/compute/workspace.js';
import { sumOver } from '../../src/core/arrays.js';
import { Random } from '../../src/core/random.js';
import { DAY, HOUR, YEAR } from '../../src/core/time.js';
import { BatchHistory } from '../../src/features/history/batches.js';
import { computeHistory, measureTable } from '../../src/features/history/compute.js';
import { LiveHistory } from '../../src/features/history/live.js';
import { historyFeatures, historyPlanSchema, logsRead, planHistory, reachOf } from '../../src/features/history/plan.js';
import { referenceFeatures } from '../support/history-reference.js';

const roles = { time: 'time', amount: 'amount', label: 'fraud', entities: ['card', 'shop'], otherTimes: [] };
const request = {
  roles,
  windows: [HOUR, DAY, 4 * DAY],
  labelDelay: 2 * DAY,
  categories: ['kind'],
  further: { parties: ['card', 'shop'], hasEarlyLabels: true },
};
const plan = planHistory(request);
const simultaneous = planHistory({ ...request, simultaneous: true });
const BOTH = [
  ['in arrival order', plan],
  ['hidden from each other', simultaneous],
];
const monthly = planHistory({ roles, labelDelay: 7 * DAY, categories: [] });
const cols = plan.features.length;
const seeds = [fc.nat(), fc.integer({ min: 1, max: 160 })];
const holds = (property) => fc.assert(fc.asyncProperty(...seeds, property), { seed: 1, numRuns: 15 });

/** Payments in time order, with ties, gaps, refunds, blanks, and labels that are early, late or unknown. */
function payments(seed, count) {
  const random = new Random(seed);
  const key = (choices) => (random.below(15) === 0 ? undefined : `k${random.below(choices)}`);
  const cards = 1 + random.below(8);
  let time = 0;
  return Array.from({ length: count }, (_, ref) => {
    time += [0, 0, HOUR, 2 * HOUR, 12 * HOUR, 1000][random.below(6)] + (random.below(60) === 0 ? 9 * DAY : 0);
    const amount = random.below(12) === 0 ? Number.NaN : (random.below(30_000) - 3000) / 100;
    const value = [0, 0, 1, 1, 1, Number.NaN][random.below(6)];
    const knownAt = value === 1 ? time + random.below(10) * 12 * HOUR : time;
    return { ref, time, amount, keys: { card: key(cards), shop: key(3), kind: key(20) }, news: [{ value, knownAt }] };
  });
}

function tableOf(rows) {
  const numbers = (kind, name, read) => ({ kind, name, values: Float64Array.from(rows, read) });
  const text = (name) => {
    const levels = [...new Set(rows.flatMap(({ keys }) => keys[name] ?? []))];
    return { kind: 'text', name, levels, codes: Int32Array.from(rows, ({ keys }) => levels.indexOf(keys[name])) };
  };
  const columns = [
    numbers('time', 'time', ({ time }) => time),
    numbers('number', 'amount', ({ amount }) => amount),
    numbers('label', 'fraud', ({ news }) => news[0].value),
    ...['card', 'shop', 'kind'].map(text),
  ];
  return { rows: rows.length, columns };
}

const knownAtOf = (rows) => Float64Array.from(rows, ({ news }) => news[0].knownAt);
const batch = async (rows, chosen = plan) => (await computeHistory(chosen, tableOf(rows), knownAtOf(rows))).values;
const eventsOf = (payment) => [{ payment }, ...payment.news.map((label) => ({ payment, label }))];

function live(rows, history = new LiveHistory(plan)) {
  const features = rows.flatMap((row) => {
    const measured = [...history.measure(row)];
    for (const event of eventsOf(row)) history.add({ sequence: 0, ...event });
    return measured;
  });
  return Float32Array.from(features);
}

function expectReference(found, expected) {
  const wrong = expected.findIndex(
    (value, at) => !(Object.is(value, found[at]) || Math.abs(value - found[at]) <= 1e-6 * (1 + Math.abs(value))),
  );
  expect(wrong < 0 ? '' : `${historyFeatures(plan)[wrong % cols].name}: ${found[wrong]}, not ${expected[wrong]}`).toBe(
    '',
  );
}

const paid = (day, amount, news = { value: 0, knownAt: 0 }) => ({
  ref: 0,
  time: day * DAY,
  amount,
  keys: { card: 'a', shop: 'b' },
  news: [news],
});

async function lastRow(rows) {
  const values = (await batch(rows, monthly)).slice(-monthly.features.length);
  return Object.fromEntries(historyFeatures(monthly).map(({ name }, col) => [name, values[col]]));
}

describe('in a batch', () => {
  test.each(BOTH)('features follow their definitions, with ties %s', (_, plan) =>
    holds(async (seed, count) => {
      const rows = payments(seed, count);
      expectReference(
        await batch(rows, plan),
        rows.flatMap((row, at) => referenceFeatures(plan, rows.slice(0, at), row)),
      );
    }),
  );

  test("later rows and later-known labels never change a row's features", () =>
    holds(async (seed, count) => {
      const rows = payments(seed, count + 30);
      const now = rows[count - 1].time;
      const then = rows
        .slice(0, count)
        .map((row) => (row.news[0].knownAt > now ? { ...row, news: [{ value: 0, knownAt: 0 }] } : row));
      expect((await batch(rows)).slice(0, count * cols)).toEqual(await batch(then));
    }));

  test('where ties are hidden from each other, their order reaches no feature', () =>
    holds(async (seed, count) => {
      const rows = payments(seed, count);
      const reversed = await batch(rows.toReversed(), simultaneous);
      const restored = rows.flatMap((_, at) => [...reversed.slice((count - 1 - at) * cols, (count - at) * cols)]);
      expect(Float32Array.from(restored)).toEqual(await batch(rows, simultaneous));
    }));

  test('starting one overlap before a row gives it the same features', () =>
    holds(async (seed, count) => {
      const rows = payments(seed, count + 60);
      const overlap = rows.filter(({ time }) => time > rows[count].time - reachOf(plan));
      expect((await batch(overlap)).slice(-60 * cols)).toEqual((await batch(rows)).slice(-60 * cols));
    }));

  test.each(BOTH)('following a few rows gives them the features that filing all does, with ties %s', (_, chosen) =>
    holds(async (seed, count) => {
      const rows = payments(seed, 400);
      const followed = new Random(seed).sample(rows.length, 1 + (count % 5));
      const history = new BatchHistory(chosen, new Workspace(), Float32Array);
      const slicing = { knownAt: knownAtOf(rows), wanted: followed, followed };
      const ofFollowed = (values) => Array.from(followed, (row) => values.slice(row * cols, (row + 1) * cols));
      const { value } = await history.measure(tableOf(rows), slicing, {})[Symbol.asyncIterator]().next();
      expect(ofFollowed(value.values)).toEqual(ofFollowed(await batch(rows, chosen)));
    }),
  );

  test('the size of the batches does not show', () =>
    holds(async (seed, count) => {
      const rows = payments(seed, 400);
      const { values } = await computeHistory(plan, tableOf(rows), knownAtOf(rows), {}, 1 + (count % 40));
      expect(values).toEqual(await batch(rows));
    }));

  test('an unsorted table gets the features of the sorted one, and a row with no time gets none', async () => {
    const shuffled = new Random(3).shuffle(payments(3, 200));
    const sorted = shuffled.toSorted((a, b) => a.time - b.time);
    const expected = await batch(sorted);
    const found = await batch([...shuffled, { ...shuffled[0], time: Number.NaN }]);
    const rowOf = (values, row) => values.slice(row * cols, (row + 1) * cols);
    for (const [at, row] of shuffled.entries()) expect(rowOf(found, at)).toEqual(rowOf(expected, sorted.indexOf(row)));
    expect(rowOf(found, 200).every(Number.isNaN)).toBe(true);
  });

  test('any number of threads gives the same bytes', async () => {
    const random = new Random(1);
    const rows = payments(5, 40_000).map((row) => ({ ...row, keys: { ...row.keys, card: `c${random.below(50)}` } }));
    setThreads(1);
    const alone = await batch(rows);
    setThreads(3);
    expect(Buffer.from((await batch(rows)).buffer).equals(Buffer.from(alone.buffer))).toBe(true);
  });

  test('a chargeback on day 30 is not known on day 10, and is on day 31', async () => {
    const fraud = paid(1, 10, { value: 1, knownAt: 30 * DAY });
    expect(await lastRow([fraud, paid(10, 10)])).toMatchObject({ card_fraud_rate_30d: 0, card_fraud_run: 0 });
    expect(await lastRow([fraud, paid(31, 10)])).toMatchObject({ card_fraud_rate_30d: 1, card_fraud_run: 1 });
  });

  test('a label known early still waits for the delay', async () => {
    const features = await lastRow([paid(1, 10, { value: 1, knownAt: DAY }), paid(2, 10)]);
    expect(features).toMatchObject({ card_labelled_30d: 0, card_fraud_rate_30d: Number.NaN });
  });

  test('a huge amount leaves no trace once it is out of the window, and equal amounts have no spread', async () => {
    const features = await lastRow([paid(0, 1e300), paid(1, 9e11), ...[20, 35, 35, 35].map((day) => paid(day, 19.99))]);
    expect(features).toMatchObject({ card_mean_30d: Math.fround(19.99), card_spread_30d: 0, card_deviation_30d: 0 });
    expect((await lastRow([paid(0, 1e11), paid(1, 3e11)])).card_spread_30d).toBe(Math.fround(1e11));
  });

  test('a refund lowers the sum, and does not blow up the next ratio', async () => {
    const features = await lastRow([paid(0, 100), paid(1, -100), paid(2, 50)]);
    expect(features).toMatchObject({ card_sum_7d: 50, card_ratio_30d: Math.fround(0.6) });
  });

  test('gaps between time columns need no entity', async () => {
    const gaps = planHistory({ roles: { time: 'time', entities: [], otherTimes: ['joined'] }, categories: [] });
    const column = (name, ...values) => ({ kind: 'time', name, values: Float64Array.from(values) });
    const table = { rows: 2, columns: [column('time', 9000, 9000), column('joined', 2000, Number.NaN)] };
    expect([...(await computeHistory(gaps, table, undefined)).values]).toEqual([7, Number.NaN]);
  });
});

describe('live', () => {
  test.each(BOTH)('one by one equals the batch, bit for bit, with ties %s', (_, plan) =>
    holds(async (seed, count) => {
      const rows = payments(seed, count);
      expect(live(rows, new LiveHistory(plan))).toEqual(await batch(rows, plan));
    }),
  );

  test.each(BOTH)(
    'events in any order follow the rule, also with labels that are changed later, with ties %s',
    (_, plan) =>
      holds((seed, count) => {
        const random = new Random(seed);
        const history = new LiveHistory(plan);
        const earlier = [];
        for (const drawn of payments(seed, count)) {
          const payment = {
            ...drawn,
            time: drawn.time + (random.below(4) ? 0 : (random.below(13) - 8) * DAY),
            news: [],
          };
          // One that is measured and never added must leave no trace.
          history.measure({ ...drawn, time: drawn.time + (random.below(13) - 8) * DAY });
          expectReference(Float32Array.from(history.measure(payment)), referenceFeatures(plan, earlier, payment));
          history.add({ sequence: 0, payment });
          earlier.push(payment);
          const judged = earlier.at(-1 - random.below(Math.min(earlier.length, 30)));
          const label = {
            value: [0, 1, 1, Number.NaN][random.below(4)],
            knownAt: drawn.time + (random.below(7) - 4) * DAY,
          };
          judged.news.push(label);
          history.add({ sequence: 0, payment: judged, label });
        }
      }),
  );

  test.each([50 * YEAR, -50 * YEAR])('a clock that is off by %d ms spoils nothing', async (error) => {
    const rows = payments(7, 3000);
    const history = new LiveHistory(plan);
    const found = rows.flatMap((row, at) => {
      if (at % 100 === 0) live([{ ...row, ref: -1, time: row.time + error }], history);
      history.sweep();
      return [...live([row], history)];
    });
    expect(Buffer.from(Float32Array.from(found).buffer).equals(Buffer.from((await batch(rows)).buffer))).toBe(true);
  });

  test('replicas that catch up from a log, and forget at will, agree with one that holds everything', () =>
    holds((seed, count) => {
      const random = new Random(seed);
      const rows = payments(seed, count).map((row) => (random.below(20) ? row : { ...row, time: row.time - 20 * DAY }));
      const replicas = [new LiveHistory(plan), new LiveHistory(plan)];
      const log = [];
      const found = rows.flatMap((payment) => {
        const replica = replicas[random.below(2)];
        for (const { column, keyColumn } of logsRead(plan)) {
          const key = payment.keys[keyColumn];
          if (key === undefined) continue;
          if (random.below(10) === 0) replica.forget(column, key);
          if (!replica.covers(column, key, payment.time)) replica.open(column, key, payment.time);
          const { after, from } = replica.extentOf(column, key);
          const unseen = log.slice(after).filter(({ payment }) => payment.keys[column] === key && payment.time > from);
          replica.replay(column, key, replica.packer.pack(unseen), log.length);
        }
        const features = [...replica.measure(payment)];
        replica.add({ sequence: log.length + 1, payment });
        for (const event of eventsOf(payment)) log.push({ ...event, sequence: log.length + 1 });
        return features;
      });
      expect(Float32Array.from(found)).toEqual(live(rows));
    }));

  test.each(BOTH)('events replayed a page at a time, older pages too, equal events added one by one %s', (_, plan) =>
    holds((seed, count) => {
      const random = new Random(seed);
      const [added, replayed] = [new LiveHistory(plan), new LiveHistory(plan)];
      const rows = payments(seed, count);
      const earlier = [];
      while (rows.length > 0) {
        const page = rows.splice(random.below(rows.length), 1 + random.below(40)).flatMap((payment) => {
          const judged = earlier[random.below(earlier.push(payment))];
          const label = { value: [0, 1, Number.NaN][random.below(3)], knownAt: judged.time + random.below(20) * DAY };
          return [
            { sequence: 0, payment },
            { sequence: 0, payment: judged, label },
          ];
        });
        for (const event of page) added.add(event);
        for (const column of new Set(logsRead(plan).map(({ column }) => column))) {
          for (const key of new Set(page.flatMap(({ payment }) => payment.keys[column] ?? []))) {
            const own = page.filter(({ payment }) => payment.keys[column] === key);
            replayed.replay(column, key, replayed.packer.pack(own), 0);
          }
        }
        const probe = { ...earlier[random.below(earlier.length)], ref: -1 };
        probe.time += random.below(20) * DAY;
        expect([...replayed.measure(probe)]).toEqual([...added.measure(probe)]);
      }
    }),
  );

  test('memory levels off once the windows are full', () => {
    const history = new LiveHistory(plan);
    const usageAfter = (from, to) => {
      for (let ref = from; ref < to; ref++) {
        const keys = { card: `c${ref >> 2}`, shop: `s${ref % 5}`, kind: 'k' };
        history.add({ sequence: ref, payment: { ref, time: ref * 120_000, amount: 1, keys } });
        history.sweep();
      }
      return history.usage;
    };
    const full = usageAfter(0, 50_000);
    const later = usageAfter(50_000, 150_000);
    expect(later.bytes).toBeLessThan(full.bytes * 1.1);
    expect(later.entities).toBeLessThan(3500);
  });
});

describe('the plan', () => {
  test('is nothing without a time, and has no labels without a delay', () => {
    expect(planHistory({ roles: { ...roles, time: undefined }, categories: [] })).toBeUndefined();
    expect(historyFeatures(planHistory({ roles, categories: [] })).some(({ fromLabels }) => fromLabels)).toBe(false);
  });

  test('passes its own schema, and names each feature once', () => {
    expect(historyPlanSchema.parse(plan)).toEqual(plan);
    expect(new Set(historyFeatures(plan).map(({ name }) => name)).size).toBe(cols);
  });
});

test("a category's letter case makes no first use, and an entity's does", async () => {
  const rows = payments(3, 120);
  const shouting = (column) =>
    rows.map((row, at) => ({
      ...row,
      keys: { ...row.keys, [column]: at % 2 ? row.keys[column]?.toUpperCase() : row.keys[column] },
    }));
  const expected = await batch(rows);
  expect(await batch(shouting('kind'))).toEqual(expected);
  expect(live(shouting('kind'))).toEqual(expected);
  expect(await batch(shouting('shop'))).not.toEqual(expected);
});

describe.each(BOTH)('a log too long for memory, with ties %s,', (_, chosen) => {
  /** An archive whose bytes are no part of the workspace. */
  function newArchive() {
    const all = new Uint8Array(2 ** 23);
    let length = 0;
    const append = (bytes) => {
      all.set(bytes, length);
      length += bytes.length;
    };
    return { append, read: (room, position) => room.set(all.subarray(position, position + room.length)) };
  }

  /** One shop has nearly all the payments, which go on at two rates, with a run of frauds and silences. */
  function busy(seed, count, step) {
    const random = new Random(seed);
    let time = 0;
    return payments(seed, count).map((payment, row) => {
      time += random.below(3) ? 0 : step * (row < count / 2 ? 1 : 2);
      if (seed > 0 && row % 5000 === 4999) time += seed * 3 * DAY;
      const value = row % 3000 < 150 || random.below(50) === 0 ? 1 : random.below(20) ? 0 : Number.NaN;
      const keys = { ...payment.keys, shop: `k${random.below(20) ? 0 : 1}`, card: `k${random.below(1 + (row % 700))}` };
      return { ...payment, time, keys, news: [{ value, knownAt: time + random.below(10) * 12 * HOUR }] };
    });
  }

  async function measured(rows, ofPlan, paging) {
    const space = new Workspace();
    const history = new BatchHistory(ofPlan, space, Float32Array, 100, paging);
    const { values } = await measureTable(history, tableOf(rows), knownAtOf(rows), {});
    return { bits: Buffer.from(values.buffer), bytes: space.bytes };
  }

  test.each([0, 1, 4])('gives the same bits when it is paged (seed %i)', async (seed) => {
    const rows = busy(seed, 12_000, 200_000);
    const paged = await measured(rows, chosen, { mostBytes: 2 ** 15, newArchive });
    expect(paged.bits.equals((await measured(rows, chosen)).bits)).toBe(true);
  });

  test('reads its archive a few times over, however long that is, while its partners can be counted in memory', async () => {
    const features = chosen.features.filter(({ entity, as }) => entity === 'shop' && !as);
    const [rows, ofShop] = [busy(0, 30_000, 60_000), { ...chosen, features }];
    const passesWith = async (mostBytes) => {
      const spied = vi.fn(() => {
        const { append, read } = newArchive();
        return { append: vi.fn(append), read: vi.fn(read) };
      });
      const { bits } = await measured(rows, ofShop, { mostBytes, newArchive: spied });
      expect(bits.equals((await measured(rows, ofShop)).bits)).toBe(true);
      const { append, read } = spied.mock.results[0].value;
      const [written, readBack] = [append, read].map(({ mock }) => sumOver(mock.calls, ([bytes]) => bytes.length));
      return readBack / written;
    };
    expect(await passesWith(2 ** 18)).toBeLessThan((await passesWith(2 ** 12)) / 3);
  });

  test('takes no more memory for four times the payments', async () => {
    const features = chosen.features.filter(({ entity, as }) => entity === 'shop' && !as);
    const bytesFor = async (count, paging) =>
      (await measured(busy(0, count, 5000), { ...chosen, features }, paging)).bytes;
    const paging = { mostBytes: 2 ** 18, newArchive };
    const [few, many] = [await bytesFor(10_000, paging), await bytesFor(40_000, paging)];
    expect(many - few).toBeLessThan(((await bytesFor(40_000)) - (await bytesFor(10_000))) / 5);
  });
});

test('eviction brings live history within a budget, the idlest entities first, and spares those that are kept', () => {
  const history = new LiveHistory(monthly);
  const held = (card) => history.extentOf('card', `k${card}`) !== undefined;
  for (let sequence = 1; sequence <= 4000; sequence++) {
    const keys = { card: `k${sequence % 2 ? sequence : sequence % 20}`, shop: 'busy' };
    history.add({ sequence, payment: { ref: sequence, time: sequence, amount: 1, keys } });
  }
  const budget = 600_000;
  expect(history.exceeds(budget)).toBe(true);
  history.evict(budget, 10, () => false);
  expect(history.usage.entities).toBe(2001);
  history.evict(budget, 4000, () => false);
  expect([history.exceeds(budget), history.exceeds(0.99 * budget)]).toEqual([false, true]);
  expect([0, 2, 4, 6, 8, 10, 12, 14, 16, 18].every(held) && history.covers('shop', 'busy', 4000)).toBe(true);
  history.evict(0, 4000, (key) => key === 'k2');
  expect([history.usage.entities, held(2)]).toEqual([1, true]);
});
