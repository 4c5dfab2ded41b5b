import { readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { Random } from '../../src/core/random.js';
import { compare, detect, parseModel, scoreFiles, serializeModel } from '../../src/index.js';
import { blockedAlone, headToHead } from '../../src/training/evaluation/head-to-head.js';
import { simulatedPayments } from '../support/payments.js';
import { scratchFolder } from '../support/scratch.js';

const rows = simulatedPayments(12_000, 3);
const others = simulatedPayments(12_000, 4);
const settings = { entity: 'card,merchant', ignore: 'customer', checkCost: 1 };
let [good, poor] = [];

beforeAll(async () => {
  good = (await detect(rows, { ...settings, method: 'logistic', set: 'c=2', windows: '1d,7d' })).model;
  poor = (await detect(rows, { ...settings, method: 'logistic', features: 'country', history: false })).model;
});

test('a model file records its settings and its period', async () => {
  const { training } = await parseModel(await serializeModel(good));
  expect(training.settings).toEqual({
    method: ['logistic'],
    set: { c: 2 },
    windows: ['1d', '7d'],
    seed: 0,
    history: true,
  });
  expect(training.period.from).toBe(Date.parse(rows[0].time));
});

test('gives each model the figures that score gives it, and the same winner from either side', async () => {
  const [forward, backward] = [await compare(poor, good, others), await compare(good, poor, others)];
  for (const [at, model] of [poor, good].entries()) {
    const { performance } = await scoreFiles(model, others);
    expect(forward.figures[at].averagePrecision).toBeCloseTo(performance.averagePrecision, 12);
    expect(forward.figures[at].outcome).toEqual(performance.outcome);
  }
  expect([forward.rows, forward.winner, backward.winner]).toEqual([others.length, 'b', 'a']);
  const { onlyA, onlyB } = forward.alertedBy;
  expect(forward.disagreements).toHaveLength(onlyA.rows + onlyB.rows);
  for (const { row, id, label } of forward.disagreements)
    expect(others[row - 1]).toMatchObject({ id, is_fraud: label });
});

test('a model never beats itself, and rows that it learned from are not judged', async () => {
  const result = await compare(good, good, rows);
  expect([result.winner, result.lead.saving.value, result.disagreements]).toEqual([undefined, 0, []]);
  expect(result.rows).toBe(rows.filter(({ time }) => Date.parse(time) > good.training.period.until).length);
});

test('finds the label under another name, and names the model that lacks a column', async () => {
  const renamed = others.slice(0, 4000).map(({ is_fraud, ...row }) => ({ ...row, Class: is_fraud }));
  expect((await compare(poor, good, renamed)).frauds).toBe(renamed.filter((row) => row.Class).length);
  const without = (name) => others.slice(0, 500).map(({ [name]: _, ...row }) => row);
  await expect(compare(poor, good, without('card'))).rejects.toThrow(/With B.*"card"/);
  await expect(compare(poor, good, without('is_fraud'))).rejects.toThrow('no labels');
});

test('writes a report and the disagreements', async () => {
  const out = scratchFolder();
  writeFileSync(join(out, 'a'), await serializeModel(poor));
  const longIds = others.map((row, at) => ({ ...row, id: `9${String(at).padStart(15, '0')}` }));
  const { disagreements } = await compare(join(out, 'a'), good, longIds, { out });
  const report = readFileSync(join(out, 'report.html'), 'utf8');
  for (const text of [
    '<h1>B is better than A</h1>',
    `>${basename(out)}/a<`,
    `>${longIds[disagreements[0].row - 1].id}<`,
  ]) {
    expect(report).toContain(text);
  }
  expect(readFileSync(join(out, 'disagreements.csv'), 'utf8').split('\n')).toHaveLength(disagreements.length + 2);
});

/** Frauds come in runs on one payer, whom a model sees well or badly as a whole. */
function world(seed, skills) {
  const random = new Random(seed);
  const groups = Int32Array.from({ length: 1500 }, (_, row) => Math.floor(row / 5));
  const y = Uint8Array.from(groups, (payer) => Number(payer < 15));
  const losses = Float64Array.from(y, () => Math.exp(4 + random.normal()));
  const decided = skills.map((skill) => {
    const seen = Array.from({ length: 300 }, () => random.normal());
    const scores = Float64Array.from(y, (label, row) => label * (skill + seen[groups[row]]) + random.normal());
    return { scores, marks: Uint8Array.from(scores, (score) => Number(score > 2)) };
  });
  return (unlabelled = [0, 0]) => headToHead({ y, losses, groups }, { check: 5 }, decided, unlabelled);
}

test('of two equally good models, one seldom wins, and a far better one mostly does', () => {
  const wins = (runs, skills) => Array.from({ length: runs }, (_, seed) => world(seed, skills)().winner === 'b');
  expect(wins(100, [2, 2]).filter(Boolean).length).toBeLessThanOrEqual(5);
  expect(wins(20, [1, 3.5]).filter(Boolean).length).toBeGreaterThanOrEqual(18);
});

test('payments that only the rival blocks count against a model, though they have no label', () => {
  const marks = [Uint8Array.of(3, 3, 1, 0), Uint8Array.of(0, 1, 0, 3)];
  expect(blockedAlone(marks, [10, 20, 40, 80])).toEqual([10, 80]);
  const judge = world(0, [0, 4]);
  expect([judge().winner, judge([judge().lead.saving.value + 1, 0]).winner]).toEqual(['b', undefined]);
});
