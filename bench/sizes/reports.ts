import { pathToFileURL } from 'node:url';
import type { Page } from 'playwright-core';
import { untilPainted } from '../support/browser.js';

/** Each control, and how to give it another value at each turn. */
const CONTROLS: Record<string, [selector: string, property: string, values: readonly number[]]> = {
  'the cost slider': ['cost-control [type=range]', 'value', [0.5, 1, 1.5]],
  'a turn in 3-D': ['[name=turn]', 'value', [10, 20, 30]],
  'another colouring': ['[name=colouring]', 'selectedIndex', [1, 2, 0]],
  'another column': ['[name=across]', 'selectedIndex', [1, 2, 0]],
};

/** The milliseconds that a report takes to open, and then to answer each control that it has. */
export async function timeReport(page: Page, path: string): Promise<Map<string, number>> {
  const open = () => page.goto(pathToFileURL(path).href);
  const times = new Map([['opening', await untilPainted(page, open, () => page.goto('about:blank'))]]);
  for (const [name, [selector, property, values]] of Object.entries(CONTROLS)) {
    if ((await page.locator(selector).count()) === 0) continue;
    const move = (turn: number) =>
      page.evaluate(`{
        const control = document.querySelector('${selector}');
        control.${property} = ${values[turn]};
        control.dispatchEvent(new Event('input'));
      }`);
    times.set(name, await untilPainted(page, move, () => page.locator(selector).scrollIntoViewIfNeeded()));
  }
  return times;
}
