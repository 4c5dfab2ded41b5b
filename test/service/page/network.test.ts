import { expect, test } from 'vitest';
import { describeWithChromium } from '../../support/chromium.js';
import { click, follow, order, reads, sees, signIn, startProxy, startShop, useConsole } from '../../support/console.js';
import { describeWithPostgres } from '../../support/postgres.js';
import { ADMIN, linkedModel, startService, usePostgres } from '../../support/service.js';

const badGateway = (route) => route.fulfill({ status: 502, contentType: 'text/html', body: '<h1>Bad Gateway</h1>' });

/** Holds back the requests that match, until the function that it gives is called. */
async function hold(page, pattern) {
  let release: () => void;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  await page.route(pattern, (route) => released.then(() => route.continue()));
  return release;
}

describeWithChromium('the console on a bad network', () => {
  const open = useConsole();

  test('verdicts that are given while others are on their way are all stored, from any screen', async () => {
    const shop = await startShop();
    const page = await open(shop);
    const release = await hold(page, /v1\/(labels|payments)/);
    await reads(page, 'first');
    await page.keyboard.type('f\n');
    await reads(page, 'second');
    await page.keyboard.type('g\n');
    await follow(page, 'Log');
    await sees(page, 'Saving the verdict on second');
    release();
    await sees(page, 'verdict: fraud');
    await sees(page, 'verdict: genuine');
    expect((await shop.labels()).sort()).toEqual(['first fraud by one', 'second genuine by one']);
  });

  test('a verdict whose reply is lost is never called unsaved, and counts once', async () => {
    const shop = await startShop();
    const page = await open(shop);
    const cut = (route) => route.fetch().then(() => route.abort('connectionreset'));
    await page.route('**/v1/labels', cut, { times: 4 });
    await reads(page, 'first');
    await page.keyboard.type('f\n');
    await sees(page, 'Cannot tell whether we saved the verdict on first.');
    await click(page, 'Send again');
    await sees(page, 'Marked first fraud.');
    expect(await shop.labels()).toEqual(['first fraud by one']);
  });

  test("a 503 keeps the token, a proxy's 502 is put in words, and a failed refresh mends itself", async () => {
    const shop = await startShop();
    const page = await open(shop);
    await reads(page, 'first');
    await page.route('**/v1/session', (route) => route.fulfill({ status: 503, json: { error: 'Down.' } }));
    await page.reload();
    await sees(page, 'The service cannot reach its store.');
    await page.unrouteAll();
    await sees(page, '3 open alerts');
    await reads(page, 'first');

    await page.route('**/v1/**', badGateway);
    await page.keyboard.type('r');
    await sees(page, 'The service cannot be reached (502).');
    await sees(page, 'No connection to the service');
    expect(await page.locator('body').innerText()).toMatch(/900\.00 at risk/);
    await page.unrouteAll();
    await page.clock.runFor(3000);
    await page.getByText('No connection').waitFor({ state: 'detached' });
    await page.getByRole('alert').waitFor({ state: 'detached' });
  });

  test('a policy that is slow to save is saved once, and what is typed meanwhile becomes the next version', async () => {
    const shop = await startShop();
    const page = await open({ url: shop.url, token: ADMIN }, '#/policy');
    await page.getByLabel('Most reviews a day').fill('7');
    await click(page, 'Replay');
    const release = await hold(page, '**/v1/policy');
    await click(page, 'Save as version 2');
    await sees(page, 'Saving the policy');
    expect(await page.getByRole('button', { name: 'Save as' }).isDisabled()).toBe(true);
    await page.getByLabel('Cost of a review').fill('3');
    release();
    await sees(page, 'Version 2 is in force.');
    await click(page, 'Replay');
    await click(page, 'Save as version 3');
    await sees(page, 'Version 3 is in force.');
    expect((await shop.get('/v1/policy')).body).toMatchObject({ capacity: 7, costs: { check: 3 } });
  });

  test('values stay typed while their list is chosen, and are not lost by leaving before they fail', async () => {
    const shop = await startShop();
    await shop.post('/v1/lists/banned/items', { value: 'old' });
    await shop.post('/v1/lists/watched/items', { value: 'old' });
    const page = await open(shop, '#/lists');
    await page.getByLabel('Values').fill('new');
    await follow(page, /^watched/);
    await page.getByRole('heading', { name: 'watched' }).waitFor();
    const isLeft = page.getByRole('heading', { name: 'Log' }).waitFor();
    await page.route('**/v1/lists/watched/items', (route) => isLeft.then(() => route.abort()), { times: 1 });
    await click(page, 'Add');
    await follow(page, 'Log');
    await sees(page, 'Put 1 value on watched.');
    expect((await shop.get('/v1/lists/watched/items')).body.map(({ value }) => value)).toEqual(['new', 'old']);
  });

  test('a search that is made again finds what has come since', async () => {
    const shop = await startShop();
    const page = await open(shop);
    await reads(page, 'first');
    await page.keyboard.type('/late\n');
    await sees(page, 'Nothing matches');
    await shop.decide(order('late', { amount: 5 }));
    await page.keyboard.type('/late\n');
    await sees(page, 'K-late');
  });

  test('a token is taken out of curly quotes, and a wrong one is named so', async () => {
    const { url, token } = await startShop();
    const page = await open({ url, token: 'wrong' });
    await sees(page, 'The token is wrong or revoked.');
    await signIn(page, 'it’s wrong');
    await sees(page, 'That is not a token');
    await signIn(page, ` “${token}” `);
    await sees(page, '3 open alerts');
  });

  test.each(['', '/'])('it works behind a proxy at /risk/console%s, from a link with a token', async (slash) => {
    const shop = await startShop();
    const url = await startProxy(shop.url, '/risk/console');
    const page = await open({ url }, `${slash}#token=${shop.token}`);
    await reads(page, 'first');
    expect(page.url()).not.toContain(shop.token);
    await page.keyboard.type('f\n');
    await sees(page, 'Marked first fraud.');
    await follow(page, 'K-second');
    await sees(page, 'Timeline');
    await page.reload();
    await page.getByRole('heading', { name: 'K-second' }).waitFor();
  });

  describeWithPostgres('on two replicas', () => {
    const postgres = usePostgres();

    test("two analysts see each other's verdicts, an erasure and a revocation", async () => {
      const db = await postgres.createDatabase();
      const shop = await startShop(undefined, db);
      const replica = await startService(await linkedModel(), db);
      const one = await open(shop);
      const two = await open({ url: replica.url, token: await shop.tokenFor('two', 'analyst') });
      await Promise.all([reads(one, 'first'), reads(two, 'first')]);

      const release = await hold(two, '**/v1/labels');
      await two.keyboard.type('g\n');
      await one.keyboard.type('f\n');
      await sees(one, 'Marked first fraud.');
      release();
      await sees(two, 'one has already marked this payment fraud');
      await two.getByRole('link', { name: /900.00 at risk fraud/ }).waitFor();

      await reads(two, 'second');
      await shop.post('/v1/erasures', { column: 'card', value: 'K-second' });
      for (const page of [one, two]) {
        await sees(page, 'It may have been erased.');
        await expect.poll(() => page.content()).not.toMatch(/[CK]-second|800\.00/);
      }

      await follow(two, /700.00 at risk/);
      await shop.call('DELETE', '/v1/tokens/two');
      await sees(two, 'The token is wrong or revoked.');
      expect(await two.content()).not.toContain('K-third');
      await signIn(two, await shop.tokenFor('three', 'analyst'));
      await reads(two, 'third');
      expect(await shop.labels()).toEqual(['first fraud by one']);
    });
  });
});
