import type { Page } from 'playwright-core';
import { untilPainted } from './browser.js';
import { TOKEN } from './server.js';

/** What the store holds, for the screens that show one thing. */
export interface Sights {
  readonly caseId: number;
  readonly entityKey: string;
  readonly sequence: number;
  /** The ids of three payments. */
  readonly ids: readonly string[];
}

/** The milliseconds that each of the console's screens takes to show, and then the analyst's commonest steps. */
export async function timeScreens(page: Page, url: string, sights: Sights): Promise<Map<string, number>> {
  const times = new Map<string, number>();
  const shown = (selector: string) =>
    page.evaluate(`(async () => {
      const isShown = () => document.querySelector('${selector}') && !document.querySelector('.loading');
      while (!isShown()) await new Promise(requestAnimationFrame);
    })()`);
  const go = async (address: string, selector: string) => {
    await page.evaluate(`location.hash = '#/${address}'`);
    await shown(selector);
  };
  const leave = () => go('search', 'main .empty');
  const time = async (name: string, ...steps: [act: Step, prepare?: Step]) =>
    times.set(name, await untilPainted(page, ...steps));

  // The queue is whole once its first payment has the payments around it.
  const payment = '.columns ~ .card';
  const signIn = () => page.goto(`${url}/#token=${TOKEN}`).then(() => shown(payment));
  await time('Loading the console, to the first alert', signIn, () => page.goto('about:blank'));
  const screens = {
    Queue: ['queue', payment],
    Cases: ['cases', 'tbody tr'],
    'The largest case': [`cases/${sights.caseId}`, 'tbody tr'],
    "The busiest merchant's page": [`entities/${sights.entityKey}`, 'tbody tr'],
    'A payment': [`payments/${sights.sequence}`, payment],
    Policy: ['policy', '.activity'],
    Lists: ['lists', 'main form'],
    Overview: ['overview', '.figures'],
    Models: ['models', '.figures'],
    Log: ['log', 'tbody tr'],
  };
  for (const [name, [address, selector]] of Object.entries(screens))
    await time(name, () => go(address, selector), leave);

  await go(...(screens['The largest case'] as [string, string]));
  await time("Ticking one of the case's alerts", () => page.evaluate(`document.querySelector('td input').click()`));
  await go(`queue?case=${sights.caseId}`, payment);
  await time('The next alert in it', () => page.keyboard.press('j').then(() => shown(payment)));
  await time(
    'A verdict, until it is stored',
    () => page.keyboard.press('Enter').then(() => shown(`body:not(:has(.saving)) ${payment}`)),
    () => page.keyboard.press('f'),
  );
  await time('A filter', (turn) => go(`queue?minAtRisk=${50 + turn}`, payment));
  await time(
    'A search',
    () => page.keyboard.press('Enter').then(() => shown(payment)),
    (turn) => go('models', '.figures').then(() => page.getByRole('searchbox').fill(sights.ids[turn])),
  );
  return times;
}

type Step = (turn: number) => Promise<unknown>;
