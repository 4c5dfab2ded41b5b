import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { describeWithChromium, launchChromium } from '../support/chromium.js';
import { CARD, modelFile, payment, sqliteFile, startService } from '../support/service.js';

describeWithChromium('the review page', () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  test('an analyst signs in and reviews by keyboard, and a second cannot overwrite the verdict', async () => {
    const rules = [{ name: '<b>large</b>', when: 'amount > 99', action: 'review' }];
    const { url, decide, tokenFor, store } = await startService(await modelFile({ rules }), sqliteFile());
    await decide([payment('small', { amount: 100 }), payment('large', { amount: 900, merchant: '<img src=x>' })]);
    const violations = [];
    const signIn = async (token) => {
      const page = await browser.newPage();
      page.on('console', (message) => /Content Security/.test(message.text()) && violations.push(message.text()));
      page.on('pageerror', (error) => violations.push(error));
      await page.goto(url);
      await page.getByLabel('Your token').fill(token);
      await page.keyboard.press('Enter');
      return page;
    };
    const labels = () => store.db.selectFrom('labels').select(['label', 'actor', 'note']).orderBy('sequence').execute();

    await (await signIn('wrong')).getByText('The token is wrong or revoked.').waitFor();
    const [page, other] = [
      await signIn(await tokenFor('one', 'analyst')),
      await signIn(await tokenFor('two', 'analyst')),
    ];
    await page.getByText('Recent payments of merchant <img src=x>').waitFor();
    await other.getByText('2 open alerts').waitFor();
    expect(await page.locator('img, b').count()).toBe(0);
    expect(await page.content()).not.toContain(CARD);

    await page.keyboard.type('nforged gift card\nf');
    await page.getByText('1 open alert', { exact: true }).waitFor();
    expect(await labels()).toEqual([{ label: 1, actor: 'one', note: 'forged gift card' }]);

    await other.keyboard.press('g');
    await other.getByText('one has already marked this payment fraud').waitFor();
    await page.keyboard.press('k');
    await page.getByText('verdict by one').waitFor();
    await page.keyboard.press('g');
    await page.getByText('is marked genuine').waitFor();
    expect((await labels()).map(({ label, actor }) => [label, actor])).toEqual([
      [1, 'one'],
      [0, 'one'],
    ]);

    await page.getByRole('button', { name: 'Overview' }).click();
    await page.getByText('0 of 1 labelled alert').waitFor();
    await page.getByRole('button', { name: 'Log' }).click();
    await page.getByText('verdict: genuine').waitFor();
    expect(violations).toEqual([]);
  });
});
