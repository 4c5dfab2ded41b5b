import { existsSync } from 'node:fs';
import { chromium } from 'playwright-core';
import { describeWith } from './needs.js';

const PLACES = [
  process.env.CHROMIUM_PATH,
  '/usr/bin/chromium',
  '/usr/bin/chromium-browser',
  '/usr/bin/google-chrome',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
];
const executablePath = PLACES.find((place) => place && existsSync(place));

/** Like `describe`, for suites that drive a browser. */
export const describeWithChromium = describeWith(
  executablePath,
  'Chromium is absent: run `apt-get install chromium`, or set CHROMIUM_PATH',
);

export const launchChromium = () => chromium.launch({ executablePath });
