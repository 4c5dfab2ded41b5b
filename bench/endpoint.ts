// Our service, with history, sign-in and durable storage, against the usual Python endpoint, under the same load.
// Run `npm run build`, then `tsx bench/endpoint.ts [--ours]`. It needs wrk, and BENCH_PYTHON for the peer.
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DuckDBInstance } from '@duckdb/node-api';
import { freePort } from '../test/support/free-port.js';
import { INPUTS, PYTHON, SHARED } from './peers.js';

const TARGET = 3;
const CONNECTIONS = 16;
const PHASES = { warm: 2, timed: 5 };
const FOLDER = join(INPUTS, 'endpoint');
const MODEL = join(FOLDER, 'run/model.fraudlens');
const CLI = 'dist/cli.js';
const TOKEN = randomUUID();

interface Figures {
  readonly requests: number;
  readonly seconds: number;
  readonly p50Ms: number;
  readonly p99Ms: number;
  readonly failures: number;
}

const literal = (text: string): string => `'${text.replaceAll("'", "''")}'`;

/** The Handbook's payments until August are the history, and those that follow are the load, each sent once. */
async function prepare(): Promise<void> {
  mkdirSync(FOLDER, { recursive: true });
  const [book, published] = ['transactions', 'published_features'].map((name) =>
    join(SHARED, `data/handbook/${name}.parquet`),
  );
  const connection = await (await DuckDBInstance.create()).connect();
  const write = (name: string, query: string) => connection.run(`copy (${query}) to ${literal(join(FOLDER, name))}`);
  const payments = `select TRANSACTION_ID, strftime(TX_DATETIME, '%Y-%m-%dT%H:%M:%SZ') as TX_DATETIME, CUSTOMER_ID,
    TERMINAL_ID, TX_AMOUNT from ${literal(book)} as book where book.TX_DATETIME >= '2018-08-01' order by TRANSACTION_ID`;
  const features = `select list_value(*columns('TX_AMOUNT|DURING|WINDOW')) as features from ${literal(published)} limit 20000`;
  await write(
    'history.parquet',
    `from ${literal(book)} where TX_DATETIME >= '2018-06-01' and TX_DATETIME < '2018-08-01'`,
  );
  await write('ours-warm.jsonl', `${payments} limit 60000`);
  await write('ours-timed.jsonl', `${payments} limit 200000 offset 60000`);
  for (const phase of Object.keys(PHASES)) await write(`peer-${phase}.jsonl`, features);
  const sameTrees = ['trees=300', 'leaves=15', 'learningRate=0.03'].flatMap((setting) => ['--set', setting]);
  const training = ['--entity', 'CUSTOMER_ID,TERMINAL_ID', '--method', 'boosting', ...sameTrees];
  execFileSync(process.execPath, [
    CLI,
    'detect',
    join(FOLDER, 'history.parquet'),
    ...training,
    '--out',
    join(FOLDER, 'run'),
  ]);
}

async function whileServing<Result>(
  start: (port: string) => ChildProcess,
  work: (url: string) => Promise<Result>,
): Promise<Result> {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const server = start(String(port));
  const exited = once(server, 'exit');
  try {
    while (!(await fetch(url).catch(() => undefined))) {
      if (server.exitCode !== null) throw new Error('The server did not start.');
      await sleep(100);
    }
    return await work(url);
  } finally {
    server.kill();
    await exited;
  }
}

function load(url: string, side: 'ours' | 'peer', phase: keyof typeof PHASES): Figures {
  const settings = ['-t1', `-c${CONNECTIONS}`, `-d${PHASES[phase]}`, '-s', join(import.meta.dirname, 'endpoint.lua')];
  const output = execFileSync('wrk', [...settings, url, '--', join(FOLDER, `${side}-${phase}.jsonl`), TOKEN], {
    encoding: 'utf8',
  });
  const figures: Figures = JSON.parse(output.slice(output.indexOf('{')));
  if (figures.failures > 0) throw new Error(`${figures.failures} requests to ${url} failed.`);
  return figures;
}

function measureOurs(): Promise<Figures> {
  const store = mkdtempSync(join(FOLDER, 'store-'));
  const args = [CLI, 'serve', MODEL, '--db', join(store, 'store.db'), '--history', join(FOLDER, 'history.parquet')];
  const env = { ...process.env, FRAUDLENS_TOKEN: TOKEN };
  return whileServing(
    (port) =>
      spawn(process.execPath, [...args, '--port', port, '--log-level', 'warn'], {
        env,
        stdio: ['ignore', 'ignore', 'inherit'],
      }),
    async (url) => {
      const [warm, timed] = (['warm', 'timed'] as const).map((phase) => load(`${url}/v1/decisions`, 'ours', phase));
      const { decisions } = await (
        await fetch(`${url}/v1/overview`, { headers: { authorization: `Bearer ${TOKEN}` } })
      ).json();
      if (decisions < warm.requests + timed.requests) throw new Error('Some requests were retries, which cost less.');
      return timed;
    },
  ).finally(() => rmSync(store, { recursive: true }));
}

function measurePeer(): Promise<Figures> {
  return whileServing(
    (port) => spawn(PYTHON, [join(SHARED, 'peers/endpoint.py'), port], { stdio: 'inherit' }),
    async (url) => (['warm', 'timed'] as const).map((phase) => load(`${url}/score`, 'peer', phase))[1],
  );
}

const rateOf = ({ requests, seconds }: Figures): number => Math.round(requests / seconds);
const report = (name: string, figures: Figures): void =>
  console.log(JSON.stringify({ name, perSecond: rateOf(figures), p50Ms: figures.p50Ms, p99Ms: figures.p99Ms }));

if (!existsSync(MODEL)) await prepare();
console.log(JSON.stringify(JSON.parse(readFileSync(join(FOLDER, 'run/result.json'), 'utf8')).method));
const ours = await measureOurs();
report('fraudlens', ours);
if (!process.argv.includes('--ours')) {
  const peer = await measurePeer();
  report('endpoint.py', peer);
  const ratio = rateOf(ours) / rateOf(peer);
  const isMet = ratio >= TARGET && ours.p99Ms < peer.p99Ms;
  console.log(
    `${ratio.toFixed(1)}x the requests a second (target ${TARGET}x at a lower p99): ${isMet ? 'met' : 'MISSED'}`,
  );
  process.exitCode = isMet ? 0 : 1;
}
