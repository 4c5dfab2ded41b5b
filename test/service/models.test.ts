import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { DAY } from '../../src/core/time.js';
import { detect, readModel } from '../../src/index.js';
import { openInService } from '../../src/service/models/offline.js';
import { promote, rollBack } from '../../src/service/models/promotion.js';
import { retrain } from '../../src/service/retraining/retrain.js';
import { modelFileOf } from '../../src/service/store/models/files.js';
import { withStore } from '../../src/service/store/store.js';
import { toCsv } from '../support/cli.js';
import { driftingPayments } from '../support/drift.js';
import { scratchFolder } from '../support/scratch.js';
import {
  modelFile,
  onEachEngine,
  payment,
  sqliteFile,
  startService,
  trained,
  withoutLabel,
} from '../support/service.js';

const fileAt = async (path) => modelFileOf(await readModel(path));
/** As the command line does it: from another process, through the store alone. */
const offline = (db, change) => withStore(db, async (store) => change(await openInService(store)));
const promoteFile = (db, path, terms = {}) =>
  offline(db, async (inService) => promote(inService, await fileAt(path), { actor: 'ann', ...terms }, {}));
const serves = (service, id) => expect.poll(() => service.service.served.id).toBe(id);
const scoreShadow = ({ service }) => service.shadow.step(service.served, Date.now() + 3000);
const variant = (days) => modelFile({ labelDelay: days * DAY });
const traffic = async (from, to) => (await trained()).rows.slice(from, to).map(withoutLabel);
const shadowScores = ({ store }) => store.db.selectFrom('shadow_scores').selectAll().orderBy('payment').execute();

const DRIFT_SETTINGS = { method: 'boosting', set: 'trees=30', entity: 'card', windows: '1d', checkCost: 2 };
const year = driftingPayments();
const days = (from, to) => year.filter(({ day }) => day >= from && day < to).map(({ day: _, ...row }) => row);

/** Sends each payment, and each fraud's chargeback. Gives what the alerts saved, at 2 a check. */
async function live({ post }, rows) {
  let saved = 0;
  for (let done = 0; done < rows.length; done += 500) {
    const some = rows.slice(done, done + 500);
    const { status, body } = await post('/v1/decisions', some.map(withoutLabel));
    expect(status, JSON.stringify(body)).toBe(200);
    for (const [at, { action }] of body.entries())
      saved += action === 'allow' ? 0 : some[at].is_fraud * some[at].amount - 2;
    const frauds = some.filter((row) => row.is_fraud);
    const labels = frauds.map(({ id, time }) => ({
      id,
      label: 'fraud',
      knownAt: new Date(Date.parse(time) + 3 * DAY),
    }));
    if (labels.length > 0) expect((await post('/v1/labels', labels)).status).toBe(200);
  }
  return saved;
}

async function firstModel(options = {}) {
  const out = scratchFolder();
  writeFileSync(join(out, 'old.csv'), toCsv(days(0, 120)));
  await detect(join(out, 'old.csv'), { ...DRIFT_SETTINGS, ...options, out });
  return { model: join(out, 'model.fraudlens'), history: join(out, 'old.csv') };
}

onEachEngine((newStore) => {
  test('a year of drift: serve, label, retrain, shadow, promote and roll back', async () => {
    const rules = [{ name: 'embargo', when: 'country == "XX"', action: 'block' }];
    const { model, history } = await firstModel({ rules, dailyCapacity: 20 });
    const [db, out] = [await newStore(), scratchFolder()];
    const [shop, replica] = [await startService(model, db), await startService(model, db)];
    const stale = shop.service.served.id;
    const policy = (await shop.get('/v1/policy')).body;
    const edited = [...rules, { name: 'huge', when: 'amount > 90000', action: 'review' }];
    await shop.call('PUT', '/v1/policy', { version: policy.version, rules: edited });
    let probes = 0;
    const expectPolicyKept = async (day) => {
      const [row] = days(day, day + 1).map(withoutLabel);
      const sent = [{ country: 'XX' }, { amount: 99_000 }].map((odd) => ({ ...row, ...odd, id: `probe${probes++}` }));
      expect((await replica.decide(sent)).map(({ rule }) => rule)).toEqual(['embargo', 'huge']);
      expect((await replica.get('/v1/policy')).body).toMatchObject({ costs: { check: 2 }, capacity: 20 });
    };

    await live(shop, days(120, 250));
    const result = await retrain({ db, out, history, shadow: true }, 'cron');
    expect(result).toMatchObject({ isBetter: true, isPromoted: false, isInShadow: true, serving: stale });
    expect(result.comparison.lead.saving.interval[0]).toBeGreaterThan(0);
    const { model: candidate } = await readModel(join(out, 'model.fraudlens'));
    expect(candidate).toMatchObject({ rules: edited, policy: { checkCost: 2, dailyCapacity: 20 } });
    expect(candidate.training.settings).toMatchObject({ method: ['boosting'], set: { trees: 30 }, windows: ['1d'] });
    expect(candidate.training.period.from).toBe(Date.parse(year[0].time));
    const [first, last] = result.comparison.period.map(Date.parse);
    expect(first).toBeGreaterThan(candidate.training.period.until);
    expect(last).toBeLessThan(Date.parse(days(244, 245)[0].time));

    await live(replica, days(250, 290));
    const shown = async () => {
      await Promise.all([shop, replica].map(scoreShadow));
      return (await shop.get('/v1/models/shadow')).body;
    };
    await expect.poll(shown).toMatchObject({ payments: days(250, 290).length, winner: 'shadow' });

    const promoting = shop.post('/v1/models/promote', { model: result.candidate, from: stale });
    await live(replica, days(290, 295));
    expect((await promoting).body).toEqual({ model: result.candidate, previous: stale });
    await serves(replica, result.candidate);
    await expectPolicyKept(295);
    const withRetrained = await live(replica, days(295, 330));

    expect((await replica.post('/v1/models/rollback', {})).body).toEqual({ model: stale, previous: result.candidate });
    await serves(shop, stale);
    await expectPolicyKept(330);
    const withStale = await live(shop, days(330, 365));
    expect(withRetrained).toBeGreaterThan(2 * Math.max(0, withStale));
    const { changes, shadow } = (await shop.get('/v1/models')).body;
    expect([shadow, ...changes.map(({ change, actor }) => `${change} ${actor}`)]).toEqual([
      undefined,
      'rolled_back FRAUDLENS_TOKEN',
      'promoted FRAUDLENS_TOKEN',
      'shadow_started cron',
      'promoted start',
    ]);
    const { events } = (await shop.get('/v1/events?after=0&limit=1000')).body;
    expect(events.filter(({ type }) => type.startsWith('model')).map(({ type }) => type)).toEqual([
      'model.shadow_started',
      'model.promoted',
      'model.rolled_back',
    ]);
  });

  test('other columns, a wild alert rate and a damaged file each leave the model in service, with the cause', async () => {
    const [path, db] = [await modelFile(), await newStore()];
    const { rows, detection } = await trained();
    const { decide, post, service } = await startService(path, db);
    const { id } = service.served;
    await decide(await traffic(0, 500));
    const wider = rows.map((row, at) => ({ ...row, age: 20 + (at % 50) }));
    const { model: other } = await detect(wider, { method: 'logistic', entity: 'card', ignore: 'customer' });
    const flooding = { policy: { ...detection.model.policy, by: 'score', threshold: -1e9 } };
    for (const [write, status, cause] of [
      [() => modelFile(other, path), 409, /would reject 500 of the latest 500 payments. The field "age" is missing/],
      [() => writeFileSync(path, readFileSync(path).subarray(0, 900)), 400, /is damaged: its checksum/],
      [() => modelFile(flooding, path), 409, /would change the alert rate from [\d.]+% to 100%/],
    ]) {
      await write();
      expect(await post('/v1/model/reload')).toMatchObject({ status, body: { error: expect.stringMatching(cause) } });
      await expect(promoteFile(db, path)).rejects.toThrow(cause);
      expect((await decide(payment(`after ${cause}`))).model).toBe(id);
      await service.erase('card', payment('').card, 'test');
    }
    const restarted = await startService(path, db);
    expect([restarted.service.served.id, restarted.notes.join()]).toEqual([id, expect.stringContaining('alert rate')]);
    const forced = (await post('/v1/model/reload?force=true')).body;
    await serves(restarted, forced.model);
    expect((await restarted.get('/v1/models')).body.serving).toMatchObject({ forced: true, previous: id });
    expect((await post('/v1/models/rollback', {})).body.model).toBe(id);
  });

  test('a promotion outlasts a restart and a reload, and each rollback goes one further back', async () => {
    const [path, db] = [await modelFile(), await newStore()];
    const shop = await startService(path, db);
    const { previous: first, model: second } = await promoteFile(db, await variant(8));
    const { model: third } = await promoteFile(db, await variant(9));
    await expect(promoteFile(db, await variant(10), { from: second })).rejects.toThrow(`is now ${third}`);
    expect((await shop.post('/v1/model/reload')).body).toMatchObject({ model: third, previous: third });
    await shop.stop();
    expect((await startService(path, db)).service.served.id).toBe(third);
    const { post, service, tokenFor } = await startService(undefined, db);
    expect((await post('/v1/models/rollback', {}, await tokenFor('bob', 'analyst'))).status).toBe(403);
    for (const _ of [1, 2]) expect((await post('/v1/models/rollback', { from: third })).body.model).toBe(second);
    await offline(db, (inService) => rollBack(inService, { actor: 'ann' }, {}));
    await serves({ service }, first);
    expect((await post('/v1/models/rollback', {})).status).toBe(409);
  });

  test('a replica that restarts with earlier files brings back neither model, but a reload does', async () => {
    const [db, old, shadow] = [await newStore(), await modelFile(), await variant(7.5)];
    const { id: first } = (await startService(old, db, { shadow })).service.served;
    const shop = await startService(await variant(8), db, { shadow: await variant(9) });
    const { body: before } = await shop.get('/v1/models');
    const replica = await startService(old, db, { shadow });
    expect([replica.service.served.id, replica.notes.join()]).toEqual([
      shop.service.served.id,
      expect.stringContaining(`Model ${first} has been replaced`),
    ]);
    expect((await replica.get('/v1/models')).body).toEqual(before);
    await replica.post('/v1/model/reload');
    await serves(shop, first);
  });

  test('a shadow gives the scores that it would give in service, across labels and a restart', async () => {
    const { rows } = await trained();
    const options = { method: 'logistic', entity: 'merchant,pair', derive: 'pair = concat(card, channel)' };
    const shadow = await modelFile((await detect(rows, { ...options, ignore: 'customer', checkCost: 1 })).model);
    const [path, db] = [await modelFile(), await newStore()];
    const direct = await startService(shadow, sqliteFile());
    const expected = [];
    let shop = await startService(path, db, { shadow });
    for (let from = 0; from < 1600; from += 400) {
      if (from === 1200) shop = await shop.stop().then(() => startService(path, db, { shadow }));
      const sent = await traffic(from, from + 400);
      await shop.decide(sent);
      expected.push(...(await direct.decide(sent)).map(({ score }) => score));
      await scoreShadow(shop);
      const labels = sent.slice(0, 1).map(({ id, time }) => ({ id, label: 'fraud', knownAt: time }));
      for (const { post } of [shop, direct]) await post('/v1/labels', labels);
    }
    expect((await shadowScores(shop)).map(({ score }) => score)).toEqual(expected);
    await shop.service.erase('card', rows[5].card, 'test');
    expect(await shadowScores(shop)).toHaveLength(
      rows.slice(0, 1600).filter(({ card }) => card !== rows[5].card).length,
    );
  });
});

test('a model that was trained with no rules, costs or capacity takes none away', async () => {
  const { policy, training } = (await trained()).detection.model;
  const rules = [{ name: 'embargo', when: 'country == "XX"', action: 'block' }];
  const path = await modelFile({ rules, policy: { ...policy, dailyCapacity: 30 } });
  const { post, get, service } = await startService(path, sqliteFile());
  await modelFile({ policy: { ...policy, checkCost: 5 }, training: { ...training, isCheckCostStated: false } }, path);
  const { model, previous } = (await post('/v1/model/reload')).body;
  expect(model).not.toBe(previous);
  expect((await get('/v1/policy')).body).toMatchObject({ rules, costs: { check: 1 }, capacity: 30 });
  expect(service.served.model.policy).toMatchObject({ checkCost: 1, dailyCapacity: 30 });
});

test('a shadow that is damaged, or that fails, costs no decision', async () => {
  const [path, broken] = [await modelFile(), join(scratchFolder(), 'broken')];
  writeFileSync(broken, 'no model');
  const shop = await startService(path, sqliteFile(), { shadow: broken });
  expect(shop.notes.join()).toMatch(/--shadow is passed over.*not a fraudlens model/);
  await modelFile({ labelDelay: DAY }, broken);
  await shop.post('/v1/model/reload');
  await shop.store.db.schema.dropTable('shadow_scores').execute();
  await shop.decide(payment('A'));
  await expect.poll(() => shop.logged.join()).toContain('the shadow model cannot score');
  expect(await shop.decide(payment('B'))).toMatchObject({ model: shop.service.served.id });
});

test('retrain promotes only when asked to and the candidate wins', async () => {
  const { model, history } = await firstModel();
  const [db, out] = [sqliteFile(), scratchFolder()];
  const shop = await startService(model, db);
  await expect(retrain({ db, out }, 'cron')).rejects.toThrow('No fraud is known');
  expect(() => retrain({ db, out, chargebacks: history }, 'cron')).toThrow('labels --history');
  await live(shop, days(120, 123));
  expect(await retrain({ db, out, history, promote: true }, 'cron')).toMatchObject({
    isPromoted: false,
    comparison: undefined,
  });
  await live(shop, days(123, 250));
  const worse = await retrain(
    { db, out, promote: true, shadow: true, method: 'logistic', features: 'country', flag: 'top:0.1%' },
    'cron',
  );
  expect(worse).toMatchObject({ comparison: { winner: 'a' }, isPromoted: false, isInShadow: false });
  expect(readFileSync(join(out, 'comparison.html'), 'utf8')).toContain(
    'The candidate is worse than the model in service',
  );
  const better = await retrain({ db, out, history, promote: true }, 'cron');
  await serves(shop, better.candidate);
  expect((await fileAt(join(out, 'model.fraudlens'))).id).toBe(better.candidate);
  expect(readdirSync(out)).toEqual(expect.arrayContaining(['alerts.csv', 'scores.csv', 'report.html', 'config.json']));
});

test('a first model is trained on a store that rules alone served, from a backlog of chargebacks', async () => {
  const [db, out] = [sqliteFile(), scratchFolder()];
  const policy = join(scratchFolder(), 'policy.json');
  writeFileSync(policy, JSON.stringify({ roles: { id: 'id', time: 'time', amount: 'amount', entities: ['card'] } }));
  const shop = await startService(undefined, db, { policy });
  const rows = days(0, 50);
  await shop.decide(rows.map(withoutLabel));
  await shop.post(
    '/v1/labels',
    rows.flatMap(({ id, is_fraud }) => (is_fraud ? { id, label: 'fraud' } : [])),
  );
  const { evaluation, candidate, isPromoted } = await retrain({ db, out, method: 'logistic', promote: true }, 'cron');
  expect([evaluation.averagePrecision > 0.3, isPromoted]).toEqual([true, false]);
  await promoteFile(db, join(out, 'model.fraudlens'), { force: true });
  await serves(shop, candidate);
});

test('retrain keeps derived, joined and converted columns, with sealed cards in the store and whole ones in the file', async () => {
  const folder = scratchFolder();
  const saved = (name, rows) => {
    writeFileSync(join(folder, name), toCsv(rows));
    return join(folder, name);
  };
  const widened = (rows) =>
    rows.map((row, at) => ({
      ...row,
      card: `5500${row.card.slice(1).padStart(12, '0')}`,
      currency: at % 3 ? 'USD' : 'EUR',
    }));
  const regions = { DE: 'north', FR: 'west', IT: 'south' };
  const history = saved('old.csv', widened(days(0, 50)));
  const countries = saved(
    'countries.csv',
    Object.entries(regions).map(([country, region]) => ({ country, region })),
  );
  const rates = [{ from: 'EUR', to: 'USD', rate: 1.5 }];
  const options = { ...DRIFT_SETTINGS, method: 'logistic', set: undefined, derive: 'tail = right(card, 1)', rates };
  const { model } = await detect(history, { ...options, join: countries, joinKey: 'country', out: folder });
  const [db, out] = [sqliteFile(), scratchFolder()];
  const shop = await startService(join(folder, 'model.fraudlens'), db);
  await live(
    shop,
    widened(days(50, 100)).map((row) => ({ ...row, region: regions[row.country] })),
  );
  const { roles, comparison, candidate } = await retrain({ db, out, history, join: countries }, 'cron');
  expect(roles.features.toSorted()).toEqual(model.roles.features.toSorted());
  for (const { averagePrecision } of comparison.figures) expect(averagePrecision).toBeGreaterThan(0.3);
  expect((await promoteFile(db, join(out, 'model.fraudlens'))).model).toBe(candidate);
});

test('a model that knows no time is judged on the payments that arrived last', async () => {
  const untimed = (rows) => rows.map(({ time: _, card: __, ...row }) => row);
  const [db, out] = [sqliteFile(), scratchFolder()];
  await detect(untimed(days(0, 50)), { method: 'logistic', entity: 'none', labelDelay: '1s', out });
  const shop = await startService(join(out, 'model.fraudlens'), db);
  for (const rows of [untimed(days(50, 90)), untimed(days(90, 100)), untimed(days(100, 140))]) {
    await shop.decide(rows.map(withoutLabel));
    await shop.post(
      '/v1/labels',
      rows.flatMap(({ id, is_fraud }) => (is_fraud ? { id, label: 'fraud' } : [])),
    );
  }
  await setTimeout(1100);
  const { rows, comparison } = await retrain({ db, out }, 'cron');
  expect([rows + comparison.rows, comparison.rows >= 800, rows >= 800]).toEqual([1800, true, true]);
});

test('a model that records no settings is trained again as it shows, on no row twice and on none that was erased', async () => {
  const { model: path, history } = await firstModel({ method: 'logistic', set: undefined, windows: '2d' });
  await modelFile({ ...(await readModel(path)).model, training: undefined }, path);
  const [db, out] = [sqliteFile(), scratchFolder()];
  const shop = await startService(path, db, { history });
  await live(shop, days(120, 180));
  const erased = await shop.service.erase('card', year[0].card, 'test');
  const { rows, method, features, warnings, comparison } = await retrain({ db, out, history }, 'cron');
  expect([rows, method.kind]).toEqual([days(0, 180).length - erased, 'logistic']);
  expect(features.join()).toMatch(/card_\w+_2d/);
  expect(warnings.join()).toContain('does not record its settings');
  expect(Date.parse(comparison.period[0])).toBeGreaterThan(Date.parse(days(120, 121)[0].time));
});
