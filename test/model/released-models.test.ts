import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { loadScorer } from '../../src/runtime.js';

const stored = readFileSync(new URL('../fixtures/models-format-1.json.gz', import.meta.url));
const { transactions, models } = JSON.parse(gunzipSync(stored));
const near = (value) => (value === undefined ? value : expect.closeTo(value, 5));

test.each(models)('a model of format 1 opens, and decides as it did: $name', async ({ base64, decisions }) => {
  const scorer = await loadScorer(Buffer.from(base64, 'base64'));
  expect(transactions.map((transaction) => scorer.decide(transaction))).toMatchObject(
    decisions.map(({ action, score, probability }) => ({ action, score: near(score), probability: near(probability) })),
  );
});
