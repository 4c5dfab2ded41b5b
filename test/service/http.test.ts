import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { dirname, join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect, test, vi } from 'vitest';
import { detect } from '../../src/workflows/detect.js';
import { fraudlens } from '../support/cli.js';
import {
  ADMIN,
  contentsOf,
  day,
  modelFile,
  payment,
  reporting,
  spawnService,
  sqliteFile,
  startService,
  trained,
} from '../support/service.js';

const start = async () => startService(await modelFile(), sqliteFile());

test('bad input gets a 4xx that names its cause', async () => {
  const { post, app } = await start();
  const cases = [
    ['/v1/decisions', payment('A', { amount: undefined }), 400, /"amount" is missing/],
    ['/v1/decisions', payment(undefined), 400, /"id" is missing/],
    ['/v1/decisions', payment(2 ** 60), 400, /"id" is not an id/],
    ['/v1/decisions', payment('A', { amount: '12' }), 400, /"amount" must be a number/],
    ['/v1/decisions', payment('A', { time: '1/2/2025' }), 400, /"time" is not a valid time/],
    ['/v1/decisions', payment('A', { card: {} }), 400, /"card" must be text/],
    [
      '/v1/decisions',
      JSON.stringify(payment('A', { x: 0 })).replace('"x":0', `"x":${'['.repeat(9999)}${']'.repeat(9999)}`),
      400,
      /nested/,
    ],
    ['/v1/decisions', `${'['.repeat(500_000)}${']'.repeat(500_000)}`, 400, /cannot be a list/],
    ['/v1/decisions', `${'{"a":'.repeat(150_000)}1${'}'.repeat(150_000)}`, 400, /nested/],
    ['/v1/labels', `{"label":1,"id":${'['.repeat(500_000)}${']'.repeat(500_000)}}`, 400, /"id"/],
    ['/v1/decisions', '{"amount":', 400, /JSON/],
    ['/v1/decisions', JSON.stringify(payment('A')).replace('{', '{"__proto__":{},'), 400, /__proto__/],
    ['/v1/decisions', 'null', 400, /cannot be null/],
    ['/v1/decisions', payment('A', { note: 'x'.repeat(2 ** 20) }), 413, /too large/],
    ['/v1/decisions', new Array(1001).fill(payment('A')), 413, /limit is 1000/],
    ['/v1/labels', { id: 'A' }, 400, /"label" is missing/],
    ['/v1/labels', [{ id: 'A', label: 'maybe' }], 400, /Label 1: The field "label"/],
    ['/v1/labels', { id: 'A', label: 1, knownAt: 'soon' }, 400, /"knownAt" is not a time/],
    ['/v1/labels', { id: 'A', label: 1, known_at: 1 }, 400, /known_at/],
    ['/v1/tokens', { name: 'x', role: 'king' }, 400, /"role"/],
    ['/v1/nothing', {}, 404, /no such route/],
  ];
  for (const [path, body, status, cause] of cases) {
    expect(await post(path, body)).toMatchObject({ status, body: { error: expect.stringMatching(cause) } });
  }
  const headers = { authorization: `Bearer ${ADMIN}`, 'content-type': 'text/plain' };
  expect((await app.inject({ method: 'POST', url: '/v1/decisions', headers, payload: '{}' })).statusCode).toBe(415);
});

test('an unseen category or an empty field gets a decision', async () => {
  const { decide } = await start();
  const odd = [{ country: 'Atlantis' }, { country: '' }, { merchant: null }, { amount: null }, { customer: undefined }];
  const replies = await decide(odd.map((changes, id) => payment(id, changes)));
  expect(replies.map(({ score }) => Number.isFinite(score))).toEqual(odd.map(() => true));
});

test('nested rows are decided as in their training file, stored flat with cards sealed, and erased', async () => {
  const nested = ({ card, country, amount, ...rest }) => ({
    ...rest,
    card: { number: card, issuer: { country } },
    order: { amount },
  });
  const rows = (await trained()).rows.slice(0, 2000).map(nested);
  const roles = { entity: 'card.number', amount: 'order.amount', ignore: 'customer' };
  const { model, scores } = await detect(rows, { method: 'isolation-forest', label: 'none', ...roles });
  const { decide, post, store } = await startService(
    await modelFile({ ...model, calibration: undefined }),
    sqliteFile(),
  );
  expect((await decide(rows.slice(0, 500))).map(({ score }) => score)).toEqual([...scores.slice(0, 500)]);
  expect(await decide({ ...rows[500], card: null })).toHaveProperty('score');
  expect((await decide({ ...rows[501], card: {} })).error).toMatch(/"card\..*" is missing/);
  expect(await contentsOf(store)).not.toContain(rows[0].card.number);
  const { body } = await post('/v1/erasures', { column: 'card.number', value: rows[0].card.number });
  expect(body.erased).toBe(rows.slice(0, 500).filter(({ card }) => card.number === rows[0].card.number).length);
});

test('a client that stalls is given 30 seconds, for its headers too', async () => {
  // Node swaps the two limits if that of the headers is the longer.
  expect((await start()).app.server).toMatchObject({ requestTimeout: 30_000, headersTimeout: 30_000 });
});

test('a connection that has sent nothing does not keep a stop waiting for its deadline', async () => {
  const { app, stop } = await start();
  connect(app.server.address().port, '127.0.0.1');
  await once(app.server, 'connection');
  const atDeadline = vi.spyOn(app.server, 'closeAllConnections');
  await stop();
  expect(atDeadline).not.toHaveBeenCalled();
});

test('a token with the longest name can be revoked', async () => {
  const { call, tokenFor } = await start();
  const name = '𠀀'.repeat(64);
  await tokenFor(name, 'analyst');
  expect((await call('DELETE', `/v1/tokens/${encodeURIComponent(name)}`)).body).toEqual({ revoked: name });
});

test('with --json, standard output is the result alone', async () => {
  const { stdout, kill, url } = await spawnService(await modelFile(), sqliteFile(), { args: ['--json'] });
  await kill('SIGTERM');
  expect(JSON.parse(stdout())).toEqual({ url });
});

test('a model with no id, time or entity serves, and a given id still makes a retry safe', async () => {
  const rows = (await trained()).rows.map(({ amount, country }) => ({ amount, country }));
  const { model } = await detect(rows, { method: 'isolation-forest' });
  const { decide, post, get } = await startService(
    await modelFile({ ...model, history: undefined, calibration: undefined }),
    sqliteFile(),
  );
  const [first, second] = await decide([rows[0], rows[0], { ...rows[1], id: 7 }, { ...rows[1], id: 7 }]);
  expect(first.id).not.toBe(second.id);
  expect((await post('/v1/labels', { id: first.id, label: 'fraud' })).status).toBe(200);
  expect((await get('/v1/overview')).body.decisions).toBe(3);
});

test('each role reaches only its own routes, and without a token only health and the page', async () => {
  const { call, get, tokenFor } = await start();
  const { paths } = (await get('/openapi.json')).body;
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => [method.toUpperCase(), path]),
  );
  const reached = async (token) => {
    const replies = await Promise.all(
      routes.map(([method, path]) => call(method, path.replace(/{.*?}/g, '1'), undefined, token)),
    );
    return routes
      .filter((_, at) => ![401, 403, 429].includes(replies[at].status))
      .map(([, path]) => path)
      .sort()
      .join(' ');
  };
  expect(await reached('')).toBe('/health');
  expect(await reached('wrong')).toBe('/health');
  expect(await reached(await tokenFor('a', 'checkout'))).toBe(
    '/health /v1/decisions /v1/decisions/{id} /v1/events /v1/model /v1/outcomes',
  );
  expect(await reached(await tokenFor('b', 'chargebacks'))).toBe('/health /v1/labels /v1/model /v1/outcomes');
  expect(await reached(await tokenFor('c', 'monitor'))).toBe('/health /metrics /v1/model');
  const analyst = await tokenFor('d', 'analyst');
  expect(await reached(analyst)).toBe(
    [
      '/health /v1/alerts /v1/audit /v1/cases /v1/cases/{id} /v1/cases/{id}/claim /v1/cases/{id}/claim',
      '/v1/decisions/{id} /v1/entities/{key} /v1/events /v1/labels /v1/lists /v1/lists/{name}/items',
      '/v1/lists/{name}/items /v1/lists/{name}/items/{item} /v1/lists/{name}/removals /v1/model',
      '/v1/models /v1/models/shadow /v1/notes /v1/overview',
      '/v1/payments/{sequence} /v1/policy /v1/policy/in-force /v1/policy/replay /v1/policy/versions',
      '/v1/policy/versions/{version} /v1/policy/versions/{version}/replay /v1/search /v1/session',
    ].join(' '),
  );
  expect((await call('POST', '/v1/labels', { id: 'A', label: 1, source: 'chargeback' }, analyst)).status).toBe(403);
  expect((await get('/', '')).status).toBe(200);
  expect((await get('/openapi.json', '')).status).not.toBe(200);
});

test('failed sign-ins are limited, and good tokens go on working', async () => {
  const { get } = await start();
  const statuses = [];
  for (let tries = 0; tries < 11; tries++) statuses.push((await get('/v1/session', 'wrong')).status);
  expect(statuses).toEqual([...new Array(10).fill(401), 429]);
  expect((await get('/v1/session')).status).toBe(200);
});

test('a guessable token is refused from an address that has been guessing, though an admin shares it', async () => {
  vi.stubEnv('FRAUDLENS_TOKEN', 'short');
  const { app } = await start().finally(vi.unstubAllEnvs);
  const statusOf = async (token, remoteAddress) =>
    (await app.inject({ url: '/v1/session', headers: { authorization: `Bearer ${token}` }, remoteAddress })).statusCode;
  expect(await statusOf('short', '127.0.0.2')).toBe(200);
  for (let tries = 0; tries < 10; tries++) await statusOf('guess', '127.0.0.2');
  expect([await statusOf('short', '127.0.0.2'), await statusOf('short', '127.0.0.1')]).toEqual([429, 200]);
});

test.each([
  [undefined, 429],
  ['10.0.0.0/8', 429],
  ['127.0.0.1', 401],
])('with the trusted proxy %s, the next client after a guessing one gets %i', async (trustProxy, status) => {
  const { app } = await startService(await modelFile(), sqliteFile(), { trustProxy });
  const guess = (client) => app.inject({ url: '/v1/session', headers: { 'x-forwarded-for': client } });
  for (let tries = 0; tries < 10; tries++) await guess('192.0.2.1');
  expect((await guess('192.0.2.2')).statusCode).toBe(status);
});

test('the entities in memory level off once the windows are full', async () => {
  const { service } = await start();
  const held = [];
  for (let week = 0; week < 30; week++) {
    await service.decide(
      Array.from({ length: 512 }, (_, at) =>
        payment(`${week}.${at}`, { time: day(7 * (week + at / 512)), card: `${week}.${at}` }),
      ),
    );
    held.push(service.served.entitiesHeld);
  }
  expect(Math.max(...held.slice(20))).toBeLessThanOrEqual(1.05 * Math.max(...held.slice(0, 15)));
});

test('a reload needs no body, even where the client announces JSON', async () => {
  const { post } = await start();
  for (const body of [undefined, '', {}]) expect((await post('/v1/model/reload', body)).status).toBe(200);
});

test('metrics count a decision once', async () => {
  const { decide, get } = await startService(await modelFile({ rules: reporting('card_count_1d') }), sqliteFile());
  for (const id of ['A', 'B', 'A']) await decide(payment(id));
  const { body } = await get('/metrics');
  expect(body).toContain('fraudlens_decisions_total{action="allow"} 2');
  expect(body).toContain('fraudlens_request_seconds_count{route="/v1/decisions",status="200"} 3');
});

test('the first start makes a token and private files, and listens on loopback', async () => {
  const [model, db, env] = [await modelFile(), sqliteFile(), { FRAUDLENS_TOKEN: '' }];
  const first = await spawnService(model, db, { env });
  const token = readFileSync(`${db}.token`, 'utf8').trim();
  expect(first.output()).toContain(`${db}.token`);
  expect(first.output()).not.toContain(token);
  expect(first.url).toMatch('http://127.0.0.1:');
  const modes = readdirSync(dirname(db)).map((file) => statSync(join(dirname(db), file)).mode & 0o777);
  expect(modes).toEqual([0o600, 0o600, 0o600, 0o600, 0o600]);
  expect(await first.kill('SIGTERM')).toBe(0);
  const second = await spawnService(model, db, { env });
  expect(second.output()).not.toContain('token');
  const before = (await second.get('/v1/model', token)).body.model;
  await modelFile({ rules: reporting('amount') }, model);
  second.child.kill('SIGHUP');
  await expect
    .poll(async () => (await second.get('/v1/model', token)).body.model, { timeout: 30_000 })
    .not.toBe(before);
});

test("a file that is not fraudlens's is refused and left as it was", async () => {
  const [text, foreign] = [sqliteFile(), sqliteFile()];
  writeFileSync(text, 'id,amount\n'.repeat(100));
  new DatabaseSync(foreign).exec('create table orders (id)');
  for (const file of [text, foreign]) {
    const before = readFileSync(file);
    await expect(startService(await modelFile(), file)).rejects.toThrow(/Cannot use .* as a store/);
    expect(readFileSync(file)).toEqual(before);
  }
});

test('a backup of a serving store restores with its key, and not without', async () => {
  const [model, db, copy] = [await modelFile({ rules: reporting('card_count_1d') }), sqliteFile(), sqliteFile()];
  await (await startService(model, db)).decide(payment('A'));
  expect(await fraudlens(['store', 'backup', '--db', db, '--out', copy])).toMatchObject({ code: 0 });
  expect(await fraudlens(['store', 'backup', '--db', db, '--out', copy])).toMatchObject({ code: 2 });
  await expect(startService(model, copy)).rejects.toThrow(/key .* is missing/);
  writeFileSync(`${copy}.key`, readFileSync(`${db}.key`));
  expect((await (await startService(model, copy)).decide(payment('B'))).rule).toBe('2');
});
