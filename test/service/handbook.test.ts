import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { expect } from 'vitest';
import { fraudlens, readPlainCsv } from '../support/cli.js';
import { scratchFolder } from '../support/scratch.js';
import { spawnService, sqliteFile } from '../support/service.js';
import { sharedData, testWithSharedData } from '../support/shared-data.js';

/** A twentieth of the Handbook's customers keeps this quick. Set it to 5000 for them all. */
const CUSTOMERS = Number(process.env.HANDBOOK_CUSTOMERS ?? 250);

testWithSharedData('a Handbook week over HTTP scores as `score` does, bit for bit, across a restart', async () => {
  const folder = scratchFolder();
  const [past, week, run, scored] = ['past.csv', 'week.csv', 'run', 'scored'].map((name) => join(folder, name));
  const connection = await (await DuckDBInstance.create()).connect();
  for (const [file, from, until] of [
    [past, '2018-06-15', '2018-08-08'],
    [week, '2018-08-08', '2018-08-15'],
  ]) {
    await connection.run(`copy (from '${sharedData('handbook/transactions.parquet')}' where CUSTOMER_ID < ${CUSTOMERS}
      and TX_DATETIME >= '${from}' and TX_DATETIME < '${until}') to '${file}'`);
  }
  const model = join(run, 'model.fraudlens');
  await fraudlens(['detect', past, '--entity', 'CUSTOMER_ID,TERMINAL_ID', '--method', 'boosting', '--out', run]);
  await fraudlens(['score', model, week, '--history', past, '--out', scored]);

  const transactions = readPlainCsv(week).map((row) => ({ ...row, TX_AMOUNT: Number(row.TX_AMOUNT) }));
  const [db, replies] = [sqliteFile(), []];
  for (const until of [Math.floor(transactions.length / 2), transactions.length]) {
    const service = await spawnService(model, db, { args: ['--history', past] });
    while (replies.length < until) {
      replies.push(
        ...(await service.decide(transactions.slice(replies.length, Math.min(until, replies.length + 100)))),
      );
    }
    await service.kill('SIGKILL');
  }
  const expected = readPlainCsv(join(scored, 'scores.csv')).map(({ score, alert }) => [Number(score), alert === '1']);
  expect(expected.length).toBeGreaterThan(1000);
  expect(replies.map(({ score, action }) => [score, action !== 'allow'])).toEqual(expected);
});
