// npx tsx bench/endpoint.ts [--ours] [--data FOLDER]: our service, with history, sign-in and durable storage, against the
// usual Python endpoint, under the same load. It needs wrk.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { slicesOf } from '../src/core/arrays.js';
import { connectReader, sqlPath } from '../src/table/formats/duckdb.js';
import { HANDBOOK_FEATURES, HANDBOOK_PAYMENTS } from './inputs/catalogue.js';
import { prepareData } from './inputs/prepare.js';
import { judged, printHeadings, printRow } from './support/markdown.js';
import { HAS_PEERS, PREPARED } from './support/options.js';
import { peerCommand } from './support/peers.js';
import { timeCli } from './support/process.js';
import { call, whileListening, whileServing } from './support/server.js';
import { type Load, postLines, rateOf } from './support/wrk.js';

const TARGET = 2;
const CONNECTIONS = 16;
const PHASES = { warm: 2, timed: 10 };
/** A new store writes out no index for its first 100,000 payments, and reaches its steady cost only after twice as many. */
const SETTLING_PAYMENTS = 250_000;
const WARM_PAYMENTS = 50_000;
const LARGEST_BATCH = 1000;
const FOLDER = join(PREPARED, 'endpoint');
const MODEL = join(FOLDER, 'run/model.fraudlens');
const SETTLING = join(FOLDER, 'settling.jsonl');

/** The Handbook's payments until August are the history, and those that follow are the load, each sent once. */
async function prepare(): Promise<void> {
  mkdirSync(FOLDER, { recursive: true });
  const [book, published] = [HANDBOOK_PAYMENTS, HANDBOOK_FEATURES];
  const connection = await connectReader();
  const write = (name: string, query: string) => connection.run(`copy (${query}) to ${sqlPath(join(FOLDER, name))}`);
  const payments = `select TRANSACTION_ID, strftime(TX_DATETIME, '%Y-%m-%dT%H:%M:%SZ') as TX_DATETIME, CUSTOMER_ID,
    TERMINAL_ID, TX_AMOUNT from ${sqlPath(book)} as book where book.TX_DATETIME >= '2018-08-01' order by TRANSACTION_ID`;
  const features = `select list_value(*columns('TX_AMOUNT|DURING|WINDOW')) as features from ${sqlPath(published)} limit 20000`;
  await write(
    'history.parquet',
    `from ${sqlPath(book)} where TX_DATETIME >= '2018-06-01' and TX_DATETIME < '2018-08-01'`,
  );
  await write('settling.jsonl', `${payments} limit ${SETTLING_PAYMENTS}`);
  await write('ours-warm.jsonl', `${payments} limit ${WARM_PAYMENTS} offset ${SETTLING_PAYMENTS}`);
  await write('ours-timed.jsonl', `${payments} offset ${SETTLING_PAYMENTS + WARM_PAYMENTS}`);
  for (const phase of Object.keys(PHASES)) await write(`peer-${phase}.jsonl`, features);
  const sameTrees = ['trees=300', 'leaves=15', 'learningRate=0.03'].flatMap((setting) => ['--set', setting]);
  const training = ['--entity', 'CUSTOMER_ID,TERMINAL_ID', '--method', 'boosting', ...sameTrees];
  timeCli(['detect', join(FOLDER, 'history.parquet'), ...training, '--out', join(FOLDER, 'run')]);
}

/** Warms the server up, and gives both phases' figures. */
async function load(url: string, side: 'ours' | 'peer'): Promise<Load[]> {
  const loads: Load[] = [];
  for (const [phase, seconds] of Object.entries(PHASES)) {
    loads.push(await postLines(url, join(FOLDER, `${side}-${phase}.jsonl`), CONNECTIONS, seconds));
  }
  return loads;
}

function measureOurs(): Promise<Load> {
  const store = mkdtempSync(join(FOLDER, 'store-'));
  const args = [MODEL, '--db', join(store, 'store.db'), '--history', join(FOLDER, 'history.parquet')];
  return whileServing(args, async ({ url }) => {
    for (const lines of slicesOf(readFileSync(SETTLING, 'utf8').trim().split('\n'), LARGEST_BATCH)) {
      await call(`${url}/v1/decisions`, JSON.parse(`[${lines}]`));
    }
    const [warm, timed] = await load(`${url}/v1/decisions`, 'ours');
    const { decisions } = await call<{ decisions: number }>(`${url}/v1/overview`);
    const sent = SETTLING_PAYMENTS + warm.requests + timed.requests;
    if (decisions < sent) throw new Error('Some requests were retries, which cost less.');
    return timed;
  }).finally(() => rmSync(store, { recursive: true }));
}

function measurePeer(): Promise<Load> {
  return whileListening(
    (port) => peerCommand('endpoint.py', port),
    async ({ url }) => (await load(`${url}/score`, 'peer'))[1],
  );
}

function report(name: string, figures: Load): void {
  const times = [figures.p50Ms, figures.p99Ms].map((ms) => `${ms.toFixed(1)} ms`);
  printRow([name, rateOf(figures).toLocaleString('en'), ...times]);
}

await prepareData();
if (![MODEL, SETTLING].every(existsSync)) await prepare();
const ours = await measureOurs();
printHeadings([`Service, ${CONNECTIONS} connections`, 'Requests a second', 'Median', '99th percentile']);
report('`fraudlens serve`, with history, sign-in and every decision on disk', ours);
if (HAS_PEERS) {
  const peer = await measurePeer();
  report('FastAPI and LightGBM, with none of those', peer);
  const ratio = rateOf(ours) / rateOf(peer);
  const result = judged(ratio >= TARGET && ours.p99Ms <= peer.p99Ms);
  console.log(`\nThat is ${ratio.toFixed(1)}x. The target of ${TARGET}x at no higher a 99th percentile is ${result}.`);
}
