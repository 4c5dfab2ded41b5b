// How long the console's requests take on a large store, and checkout's 99th percentile meanwhile.
// Run `npm run build`, then `tsx bench/console.ts [--rows 1000000] [--db FILE|postgres://...]`. An empty store is filled.
// With --screens, it times the screens in Chromium instead, and gives three verdicts.
import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { sql } from 'kysely';
import { DAY } from '../src/core/time.js';
import type { CaseList, SearchMatches } from '../src/service/review/shapes.js';
import { insertRows, queryWith } from '../src/service/store/engines/engine.js';
import { entityName } from '../src/service/store/entities/entities.js';
import { readSettings, writeSetting } from '../src/service/store/settings.js';
import { isPostgres, type Store, withStore } from '../src/service/store/store.js';
import { withPage } from './support/browser.js';
import { judged, printHeadings, printRow } from './support/markdown.js';
import { timeCli } from './support/process.js';
import { timeScreens } from './support/screens.js';
import { call, KEY, percentile, whileServing } from './support/server.js';

const TARGET_MS = 100;
const REPEATS = 15;
const CHECKOUT_EVERY_MS = 20;
const TESTED_CARDS = 291;
const ENTITIES = ['card', 'email', 'ip', 'merchant'] as const;
const START = Date.now();
process.env.FRAUDLENS_KEY = KEY;

const { values: flags } = parseArgs({
  options: { rows: { type: 'string', default: '1000000' }, db: { type: 'string' }, screens: { type: 'boolean' } },
});
const rows = Number(flags.rows);
const folder = mkdtempSync(join(tmpdir(), 'fraudlens-console-'));
const db = flags.db ?? join(folder, 'store.db');

const isTest = (row: number): boolean => row > rows / 2 && row <= rows / 2 + TESTED_CARDS;
const isAlert = (row: number): boolean => row % 101 === 0 || isTest(row);

/** Over a year, half are at one merchant, a tenth come through one network, and one in a hundred is an alert. */
function paymentOf(row: number) {
  const buyer = (row * 7919) % Math.ceil(rows / 10);
  return {
    id: `H${row}`,
    time: new Date(START - 365 * DAY * (1 - Math.min(1, row / rows))).toISOString(),
    card: isTest(row) ? `T${row}` : `K${buyer}`,
    email: `${isTest(row) ? `guest${row}` : `buyer${buyer}`}@example.com`,
    ip: isTest(row) ? 'thief' : row % 10 === 0 ? 'carrier' : `net${buyer}`,
    merchant: row % 2 ? 'busy' : `M${row % 200}`,
    amount: 1 + (row % 300),
  };
}

function train(): void {
  const lines = Array.from({ length: 4000 }, (_, row) =>
    JSON.stringify({ ...paymentOf(Math.floor((row * rows) / 4000) + row), is_fraud: Number(row % 37 === 0) }),
  );
  writeFileSync(join(folder, 'train.jsonl'), lines.join('\n'));
  const options = ['--entity', ENTITIES.join(), '--method', 'logistic', '--out', join(folder, 'run')];
  timeCli(['detect', join(folder, 'train.jsonl'), ...options]);
}

/** Writes the tables directly, which is many times faster than deciding. The service still has to make the cases. */
async function fill(store: Store): Promise<void> {
  if ((await readSettings(store.db)).filedColumns) return;
  const filed = new Map<string, number[]>();
  const times = new Float64Array(rows + 1);
  const reasons = [{ column: 'amount', contribution: 1, text: 'amount is high' }];
  for (let first = 1; first <= rows; first += 20_000) {
    const payments = Array.from({ length: Math.min(20_000, rows + 1 - first) }, (_, index) => {
      const sequence = first + index;
      const body = paymentOf(sequence);
      const time = Date.parse(body.time);
      times[sequence] = time;
      for (const key of ENTITIES.map((column) => `${column} ${body[column]}`)) {
        if (!filed.get(key)?.push(sequence)) filed.set(key, [sequence]);
      }
      const action = isAlert(sequence) ? ('review' as const) : ('allow' as const);
      const decision = JSON.stringify({
        action,
        score: 0,
        urgency: 0,
        reasons: action === 'allow' ? [] : reasons,
        model: 'none',
      });
      return {
        sequence,
        id: body.id,
        time,
        received_at: time,
        body: JSON.stringify(body),
        fingerprint: '',
        action,
        decision,
      };
    });
    await insertRows(store, store.db, 'payments', payments);
    const alerts = payments.flatMap(({ sequence }) =>
      isAlert(sequence) ? { payment: sequence, at_risk: sequence % 300, label: null } : [],
    );
    await insertRows(store, store.db, 'alerts', alerts);
  }
  const named = Array.from(filed, ([key, own]) => ({
    name: entityName(store, ...(key.split(' ') as [string, string])),
    own,
  }));
  const numbers = [1, 1, 2].map((place) => `cast(value->>${place} as bigint)`);
  const insert = `insert into ${store.kind === 'sqlite' ? 'filed' : 'entity'}_events select value->>0, ${numbers} from ${store.elements}`;
  const waiting: unknown[] = [];
  for (const { name, own } of named.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    for (const sequence of own) waiting.push([name, sequence, times[sequence]]);
    if (waiting.length > 100_000) await queryWith(store.db, insert, waiting.splice(0));
  }
  await queryWith(store.db, insert, waiting);
  for (const name of ['entityColumns', 'filedColumns'] as const) await writeSetting(store.db, name, ENTITIES);
  if (store.kind === 'postgres') await sql.raw(`select setval('sequences', ${rows}); analyze`).execute(store.db);
}

async function timed(request: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await request();
  return performance.now() - started;
}

const searchIn = (url: string) => (text: string) => call<SearchMatches>(`${url}/v1/search`, { text });

/** Waits until the service has made the cases. */
async function largestCase(url: string): Promise<CaseList['cases'][number]> {
  const lastAlert = `${url}/v1/cases/${rows - (rows % 101)}`;
  while (!(await call(lastAlert).catch(() => undefined))) await sleep(500);
  return (await call<CaseList>(`${url}/v1/cases?minAlerts=${TESTED_CARDS}`)).cases[0];
}

async function measureScreens(url: string): Promise<void> {
  const { id: caseId } = await largestCase(url);
  const [{ key: entityKey }] = (await searchIn(url)('busy')).entities;
  const sights = { caseId, entityKey, sequence: 101 * 5, ids: ['H77', 'H78', 'H79'] };
  printHeadings(['In a browser', 'Median, ms']);
  for (const [name, ms] of await withPage((page) => timeScreens(page, url, sights))) printRow([name, ms.toFixed(0)]);
}

async function measureRequests(url: string): Promise<void> {
  const [largest, search] = [await largestCase(url), searchIn(url)];
  const pageOf = async (text: string) => `${url}/v1/entities/${(await search(text)).entities[0].key}`;
  const [card, merchant] = [await pageOf('K7'), await pageOf('busy')];
  const requests: Record<string, () => Promise<unknown>> = {
    'Search for an id': () => search('H77'),
    'Search for an e-mail': () => search('Buyer7@example.com'),
    'Search that finds nothing': () => search('nobody'),
    [`A case of ${largest.alerts} alerts`]: () => call(`${url}/v1/cases/${largest.id}`),
    "A card's page": () => call(card),
    "The busiest merchant's page": () => call(merchant),
    'A payment': () => call(`${url}/v1/payments/${101 * 5}`),
    'The list of cases': () => call(`${url}/v1/cases`),
    'The queue': () => call(`${url}/v1/alerts`),
  };
  let next = rows;
  const checkOut = () =>
    timed(() =>
      call(`${url}/v1/decisions`, { ...paymentOf(++next), id: randomUUID(), time: new Date().toISOString() }),
    );
  for (let count = 0; count < 200; count++) await checkOut();
  printHeadings(['Request', 'Median, ms', 'Longest, ms', "Checkout's 99th percentile, ms"]);
  let isMet = true;
  for (const [name, request] of Object.entries(requests)) {
    const checkouts = [checkOut()];
    const paying = setInterval(() => checkouts.push(checkOut()), CHECKOUT_EVERY_MS);
    const times: number[] = [];
    while (times.length < REPEATS) times.push(await timed(request));
    clearInterval(paying);
    const figures = [percentile(times, 0.5), percentile(times, 1), percentile(await Promise.all(checkouts), 0.99)];
    printRow([name, ...figures.map((ms) => ms.toFixed(0))]);
    isMet &&= figures[0] < TARGET_MS && figures[2] < TARGET_MS;
  }
  console.log(`Each median, and checkout, under ${TARGET_MS} ms: ${judged(isMet)}`);
}

try {
  train();
  if (!isPostgres(db)) appendFileSync(db, '');
  await withStore(db, fill);
  const measure = flags.screens ? measureScreens : measureRequests;
  await whileServing([join(folder, 'run/model.fraudlens'), '--db', db], ({ url }) => measure(url));
} finally {
  rmSync(folder, { recursive: true });
}
