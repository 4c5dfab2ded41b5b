import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { detect } from '../../src/index.js';
import { fieldOf } from '../../src/model/fields.js';
import { loadScorer } from '../../src/runtime.js';
import { scratchFolder } from '../support/scratch.js';

test('the nested rows that a model learned from get the same scores live', async () => {
  const rows = Array.from({ length: 300 }, (_, row) => ({
    created: 1_700_000_000 + row * 900,
    amount: { value: ((row * 37) % 500) / 4 },
    customer: { id: row % 40, country: row % 3 ? 'DE' : 'US' },
    device: row % 7 ? { os: `v${row % 2}` } : null,
    items: [{ sku: row % 3 }],
  }));
  const out = join(scratchFolder(), 'run');
  const { scores } = await detect(rows, { out });
  const scorer = await loadScorer(readFileSync(join(out, 'model.fraudlens')));
  expect(rows.map((row) => scorer.decide(row).score)).toEqual(Array.from(scores));
});

test('a dotted name is found flat, nested or half of each, and an absent one is not', () => {
  const given = [{ 'a.b.c': 1 }, { a: { b: { c: 1 } } }, { 'a.b': { c: 1 } }, { a: null }, { a: {} }, { a: 5 }];
  expect(given.map((transaction) => fieldOf(transaction, 'a.b.c'))).toEqual([1, 1, 1, null, undefined, undefined]);
});
