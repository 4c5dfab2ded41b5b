import { join } from 'node:path';
import type { ColumnType } from '../../src/core/schema.js';
import { DAY } from '../../src/core/time.js';
import { computeHistory } from '../../src/features/history/compute.js';
import type { HistoryPlan } from '../../src/features/history/plan.js';
import { rowReader } from '../../src/model/batch.js';
import { serializeModel } from '../../src/model/model-file.js';
import { detect } from '../../src/outputs/detect.js';
import { loadScorer } from '../../src/runtime.js';
import { openSource } from '../../src/table/source.js';
import type { BenchCase } from '../case.js';

const ENTITIES = ['CUSTOMER_ID', 'TERMINAL_ID'];
const COLUMNS: ColumnType[] = [
  { name: 'TX_DATETIME', kind: 'time' },
  { name: 'TX_AMOUNT', kind: 'number' },
  ...ENTITIES.map((name) => ({ name, kind: 'text' as const })),
];

const countsAndMeans: HistoryPlan = {
  time: 'TX_DATETIME',
  amount: 'TX_AMOUNT',
  horizon: 30 * DAY,
  features: ENTITIES.flatMap((entity) =>
    [1, 7, 30].flatMap((days) =>
      (['count', 'mean'] as const).map((measure) => ({ entity, measure, window: days * DAY })),
    ),
  ),
  gaps: [],
};

const DECISIONS = 10_000;
const KEPT_FOR_DECIDING = 3 * DECISIONS;

/** A model of the peer's size with every default history feature, and a scorer that has seen the earlier rows. */
async function warmScorer(file: string) {
  const { model } = await detect(file, {
    label: 'TX_FRAUD',
    amount: 'TX_AMOUNT',
    time: 'TX_DATETIME',
    features: ['TX_AMOUNT'],
    entity: ENTITIES,
    labelDelay: '2d',
    method: 'boosting',
    set: { trees: 300, leaves: 31 },
    split: 'none',
  });
  const scorer = await loadScorer(await serializeModel(model));
  const table = await (await openSource(file)).read([...COLUMNS, { name: 'TX_FRAUD', kind: 'label' }]);
  const readerOf = rowReader({ table }, undefined);
  const waiting = Array.from({ length: table.rows }, (_, row) => {
    const read = readerOf(row);
    const fields = Object.fromEntries(table.columns.map(({ name }) => [name, read(name)]));
    return { ...fields, TRANSACTION_ID: row, TX_DATETIME: new Date(fields.TX_DATETIME as number).toISOString() };
  });
  for (const transaction of waiting.splice(0, table.rows - KEPT_FOR_DECIDING)) scorer.remember(transaction);
  return { scorer, waiting };
}

let warm: ReturnType<typeof warmScorer> | undefined;

export const cases: BenchCase[] = [
  {
    name: 'window-features',
    target: 2,
    async work({ data }) {
      const source = await openSource(join(data, 'handbook/transactions.parquet'));
      const { rows, cols } = await computeHistory(countsAndMeans, await source.read(COLUMNS), undefined);
      return () => ({ rows, features: cols });
    },
    holds: (ours, [peer]) => ours.rows === peer.rows && ours.features === peer.features,
  },
  {
    name: 'one-row',
    target: 1,
    // As for the peer, the first run also fits.
    async work({ data }) {
      warm ??= warmScorer(join(data, 'handbook/published_features.parquet'));
      const { scorer, waiting } = await warm;
      const decisions = waiting.splice(0, DECISIONS).map((transaction) => scorer.decide(transaction));
      return () => ({
        decisions: decisions.length,
        alerts: decisions.filter(({ action }) => action !== 'allow').length,
      });
    },
    holds: (ours) => ours.decisions === DECISIONS,
  },
];
