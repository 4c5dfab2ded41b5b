import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scoreFiles } from '../../../src/index.js';
import { exportStore } from '../../../src/service/export/export.js';
import { toCsv } from '../../support/cli.js';
import { edit, over, policyFile, second, startBare } from '../../support/policies.js';
import { scratchFolder } from '../../support/scratch.js';
import { modelFile, payment, startService, trained, withoutLabel } from '../../support/service.js';

export function replaySuite(newStore) {
  test('replaying each version repeats its live decisions, through labels, lists and outcomes', async () => {
    const { rows } = await trained();
    const service = await startService(await modelFile(), await newStore());
    const { decide, post } = service;
    const policies = [
      { capacity: 1, rules: [{ name: 'declines', when: 'merchant_declined_30d >= 1', action: 'challenge' }] },
      { lists: { shops: [] }, rules: [{ name: 'shops', when: 'merchant in @shops', action: 'block' }] },
      { letThrough: 0.3, costs: { check: 1, declinedMargin: 0.1 }, rules: [over(60)] },
    ];
    const decisions = [];
    for (let part = 0; part < 12; part++) {
      if (part % 3 === 0 && part > 0) expect((await edit(service, policies[part / 3 - 1])).status).toBe(200);
      const some = rows.slice(part * 100, part * 100 + 100);
      decisions.push(...(await decide(some.map(withoutLabel))));
      await post('/v1/labels', [
        ...some.slice(0, 8).map(({ id }) => ({ id, label: 'fraud' })),
        { id: rows[part].id, label: 0 },
      ]);
      await post(
        '/v1/outcomes',
        some.slice(10, 20).map(({ id }) => ({ id, outcome: 'declined' })),
      );
      await post(
        '/v1/lists/shops/items',
        some.slice(20, 30).map(({ merchant }) => ({ value: merchant })),
      );
      await post('/v1/lists/shops/removals', { value: rows[20 + part].merchant });
    }
    expect(new Set(decisions.map(({ rule }) => rule))).toEqual(
      new Set([undefined, 'reported card', 'declines', 'shops', 'large']),
    );
    for (const version of [1, 2, 3, 4]) {
      const { body } = await post(`/v1/policy/versions/${version}/replay`, {});
      expect(body).toMatchObject({ payments: 300, changed: 0 });
      for (const { name, decided } of body.rules) {
        expect(decided).toBe(decisions.filter(({ rule, policy }) => rule === name && policy === version).length);
      }
    }
    const same = await post('/v1/policy/replay', { policy: (await service.get('/v1/policy')).body, payments: 300 });
    expect(same.body).toMatchObject({ payments: 300, changed: 0 });
  });

  test('on loaded history, a draft changes only what it does otherwise than the policy in force', async () => {
    const rows = (await trained()).rows.slice(0, 600);
    const history = join(scratchFolder(), 'history.csv');
    writeFileSync(history, toCsv(rows));
    const busy = { name: 'busy', when: 'merchant_count_2d >= 3', action: 'block' };
    const policy = policyFile({
      costs: { check: 0.01 },
      rules: [busy],
    });
    const { post, get } = await startService(await modelFile(), await newStore(), { history, policy });
    const inForce = (await get('/v1/policy')).body;
    const replayOf = async (changes) => (await post('/v1/policy/replay', { policy: { ...inForce, ...changes } })).body;
    const same = await replayOf({});
    expect(same).toMatchObject({ payments: 600, changed: 0, difference: { saving: 0 } });
    const { decided } = same.rules.find(({ name }) => name === 'busy');
    expect(decided).toBeGreaterThan(0);
    const { changed, changes: moves } = await replayOf({ rules: [] });
    expect([changed, ...new Set(moves.map(({ from }) => from))]).toEqual([decided, 'block']);
  });

  test('going back to a version empties a long list that it had empty', async () => {
    const service = await startBare(await newStore(), { lists: { long: [] } });
    await edit(service, { lists: { long: Array.from({ length: 1001 }, (_, at) => `K${at}`) } });
    await service.post('/v1/policy/restore', { version: 2, to: 1 });
    expect((await service.get('/v1/lists/long/items')).body).toEqual([]);
  });

  test('a replay keeps a score that was infinite', async () => {
    const { decide, post, store } = await startService(await modelFile(), await newStore());
    const { id: _, ...decision } = await decide(payment('A'));
    await store.db
      .updateTable('payments')
      .set({ decision: JSON.stringify({ ...decision, score: Infinity }) })
      .execute();
    const policy = { rules: [{ name: 'extreme', when: 'score > 1000', action: 'block' }] };
    expect((await post('/v1/policy/replay', { policy })).body.examples).toMatchObject([{ id: 'A', rule: 'extreme' }]);
  });

  test("a draft says what would have changed and each rule's net money, and saves nothing", async () => {
    const { decide, post, get } = await startBare(await newStore());
    const amounts = { A: 10, B: 200, C: 300, D: 1000 };
    await decide(
      Object.entries(amounts).map(([id, amount], at) => payment(id, { amount, card: id, time: second(at) })),
    );
    await post(
      '/v1/labels',
      ['C', 'D'].map((id) => ({ id, label: 'fraud' })),
    );
    const rules = [
      { name: 'listed', when: 'card in @thieves', action: 'block' },
      over(100, 'review'),
      { ...over(1, 'review', 'all'), watch: true },
    ];
    const policy = { costs: { check: 5, fraudFee: 15, declinedMargin: 0.5 }, lists: { thieves: ['D'] }, rules };
    const { body } = await post('/v1/policy/replay', { policy });
    expect(body).toMatchObject({
      payments: 4,
      frauds: 2,
      changed: 3,
      changes: [
        { from: 'allow', to: 'review', payments: 2, frauds: 1, amount: 500 },
        { from: 'allow', to: 'block', payments: 1, frauds: 1, amount: 1000 },
      ],
      difference: { frauds: 2, genuine: 1, saving: 315 + 1015 - 2 * 5 },
    });
    expect(body.examples.map(({ id }) => id)).toEqual(['D', 'C', 'B']);
    expect(body.rules.map(({ name, matched, decided, saving }) => [name, matched, decided, saving])).toEqual([
      ['reported card', 0, 0, 0],
      ['listed', 1, 1, 5],
      ['large', 3, 2, 315 - 2 * 5],
      ['all', 4, 0, -5],
      ['card testing', 0, 0, 0],
    ]);
    expect((await get('/v1/policy')).body).toMatchObject({ version: 1, rules: [] });
  });

  test("a batch under the export's policy repeats the service's decisions", async () => {
    const { rows } = await trained();
    const model = await modelFile();
    const policy = policyFile({ costs: { check: 1e6 }, rules: [over(150, 'review')] });
    const { decide, post, store } = await startService(model, await newStore(), { policy });
    const live = [];
    for (const [part, label] of ['fraud', 'genuine', undefined].entries()) {
      live.push(...(await decide(rows.slice(part * 300, part * 300 + 300).map(withoutLabel))));
      if (label)
        await post(
          '/v1/labels',
          rows.slice(part * 15, 30).map(({ id }) => ({ id, label })),
        );
    }
    const folder = scratchFolder();
    await exportStore(store, folder, 'test', {});
    const out = join(folder, 'scored');
    await scoreFiles(model, [join(folder, 'transactions.csv')], { policy: join(folder, 'policy.json'), out });
    const alerts = readFileSync(join(out, 'alerts.csv'), 'utf8')
      .split('\n')
      .map((line) => ({ id: /\bT\d+/.exec(line)?.[0], rule: /rule ""(.*?)"" applies/.exec(line)?.[1] }));
    const named = (decisions) => decisions.flatMap(({ id, rule }) => (rule ? `${id} ${rule}` : [])).sort();
    expect(named(live).filter((line) => line.endsWith('reported card')).length).toBeGreaterThan(5);
    expect(named(alerts)).toEqual(named(live));
  });
}
