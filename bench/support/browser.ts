import type { Page } from 'playwright-core';
import { launchChromium } from '../../test/support/chromium.js';
import { percentile } from './server.js';

const REPEATS = 3;

/** Opens Chromium at a laptop's size, for as long as `work` takes. */
export async function withPage<Result>(work: (page: Page) => Promise<Result>): Promise<Result> {
  const browser = await launchChromium();
  try {
    return await work(await browser.newPage({ viewport: { width: 1440, height: 900 } }));
  } finally {
    await browser.close();
  }
}

/** The median milliseconds from the start of `act` to the first frame after its end. `prepare` is not timed. */
export async function untilPainted(
  page: Page,
  act: (turn: number) => Promise<unknown>,
  prepare?: (turn: number) => Promise<unknown>,
): Promise<number> {
  const painted = () => page.evaluate('new Promise((done) => requestAnimationFrame(() => setTimeout(done)))');
  const times: number[] = [];
  for (let turn = 0; turn < REPEATS; turn++) {
    await prepare?.(turn);
    await painted();
    const started = performance.now();
    await act(turn);
    await painted();
    times.push(performance.now() - started);
  }
  return percentile(times, 0.5);
}
