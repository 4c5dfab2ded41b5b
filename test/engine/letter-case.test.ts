import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { detect, scoreFiles, serializeModel } from '../../src/index.js';
import { loadScorer, policyScorer } from '../../src/runtime.js';
import { toCsv } from '../support/cli.js';
import { simulatedPayments } from '../support/payments.js';
import { edit, roles, second, startBare } from '../support/policies.js';
import { scratchFolder } from '../support/scratch.js';
import { payment, reporting, sqliteFile, startService } from '../support/service.js';

const SPELLINGS = ['Crook@x.com', 'crook@x.com', 'CROOK@X.COM'];
const rules = reporting('email_count_1h');
const thefts = SPELLINGS.map((email, at) => payment(`T-${at}`, { email, time: second(at) }));
const counted = (decisions) => decisions.map(({ rule }) => Number(rule));

const lower = simulatedPayments(1500, 1).map((row, at) => ({ ...row, email: `p${at % 40}@example.com` }));
const mixed = lower.map((row, at) => ({ ...row, email: at % 3 ? row.email : row.email.toUpperCase() }));
const options = { method: 'isolation-forest', label: 'none', ignore: 'is_fraud', entity: 'email' };
const { model, scores } = await detect(mixed, options);
// As format 1 has them.
const exact = { ...model, columns: model.columns.map(({ foldsCase: _, ...column }) => column) };

async function saved(some) {
  const path = join(scratchFolder(), 'model.fraudlens');
  writeFileSync(path, await serializeModel({ ...some, rules }));
  return path;
}

test('an address is one entity in any letter case, in training and in a batch', async () => {
  expect(scores).toEqual((await detect(lower, options)).scores);
  const policy = { rules: [{ name: 'third', when: 'email_count_1h == 3', action: 'block' }] };
  expect((await scoreFiles(model, thefts, { policy })).flagged.blocked).toBe(1);
  expect((await scoreFiles(exact, thefts, { policy })).flagged.blocked).toBe(0);
});

test('so it is in the runtime, with a model or none, and other ids stay apart', async () => {
  const countsOf = (scorer, some = thefts) => counted(some.map((theft) => scorer.decide(theft)));
  expect(countsOf(await loadScorer(await serializeModel(model), { policy: { rules } }))).toEqual([1, 2, 3]);
  expect(countsOf(await loadScorer(await serializeModel(exact), { policy: { rules } }))).toEqual([1, 1, 1]);
  expect(countsOf(policyScorer({ roles, rules }))).toEqual([1, 2, 3]);
  const codes = thefts.map((theft) => ({ ...theft, email: theft.email.replace('@', '') }));
  expect(countsOf(policyScorer({ roles, rules }), codes)).toEqual([1, 1, 1]);
});

test('a new model joins the spellings that an old one stored, for history, search and erasure', async () => {
  const db = sqliteFile();
  const old = await startService(await saved(exact), db);
  expect(counted(await old.decide(thefts.slice(0, 2)))).toEqual([1, 1]);
  await old.stop();
  const { decide, post } = await startService(await saved(model), db);
  expect(counted(await decide(thefts.slice(2)))).toEqual([3]);
  const { payments, entities } = (await post('/v1/search', { text: 'cRook@x.com' })).body;
  expect([payments.length, entities.length]).toEqual([3, 1]);
  expect((await post('/v1/erasures', { column: 'email', value: 'crooK@x.com' })).body).toEqual({ erased: 3 });
});

test('the store keeps each spelling, so a rollback to an old model gives its counts again', async () => {
  const [db, history] = [sqliteFile(), join(scratchFolder(), 'past.csv')];
  const [before, next] = [await saved(exact), await saved(model)];
  const round = (at) => thefts.map((theft) => ({ ...theft, id: `${theft.id}-${at}`, time: second(10 * at) }));
  const old = await startService(before, db);
  await old.decide(round(0));
  await old.stop();
  // Enough for the address to be packed, and too early to count.
  const early = Array.from({ length: 600 }, (_, at) => ({ ...thefts[at % 3], id: `E-${at}`, time: second(-4000) }));
  writeFileSync(history, toCsv([...early, ...round(1)]));
  const { decide, post, store } = await startService(next, db, { history, force: true });
  expect(counted(await decide(round(2)))).toEqual([7, 8, 9]);
  await post('/v1/models/rollback', { force: true });
  expect(counted(await decide(round(3)))).toEqual([4, 4, 4]);
  const stored = await store.db.selectFrom('payments').select('body').orderBy('sequence').execute();
  expect(stored.map(({ body }) => JSON.parse(body).email)).toEqual(Array(204).fill(SPELLINGS).flat());
});

test('a rule that first asks for their history joins the spellings too, with no model', async () => {
  const service = await startBare(sqliteFile(), { roles: { ...roles, entities: ['card'] } });
  await service.decide(thefts.slice(0, 2));
  await edit(service, { rules });
  expect(counted(await service.decide(thefts.slice(2)))).toEqual([3]);
});
