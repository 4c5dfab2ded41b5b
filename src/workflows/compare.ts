import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { withWorkspace } from '../compute/parallel.js';
import { extent, gather, keepWhere, sumOver } from '../core/arrays.js';
import { maskCardNumbers } from '../core/card-numbers.js';
import { type Context, createContext } from '../core/context.js';
import { InputError } from '../core/errors.js';
import { parseCall } from '../core/options.js';
import type { Run } from '../core/run.js';
import { numbersIfNamed, textOf } from '../core/table.js';
import { formatDuration, fromMilliseconds } from '../core/time.js';
import { formatMoney } from '../core/wording.js';
import { costsOf } from '../decisions/policy.js';
import { ChunkEngine } from '../engine/chunk.js';
import { MARKS, markOf } from '../metrics/action-tally.js';
import { rankingPoints } from '../metrics/curves.js';
import { curveOf } from '../metrics/outcomes.js';
import type { FraudModel, Setup } from '../model/model.js';
import { readModel } from '../model/read-model.js';
import { setUp } from '../model/setup.js';
import { withRatesFile } from '../table/added/rates-file.js';
import { withTransactionSource } from '../table/added/transaction-source.js';
import { readOptions } from '../table/options.js';
import type { Source, TableInput } from '../table/source.js';
import { testTruthOf } from '../training/dataset/groups.js';
import { settledRows } from '../training/dataset/known-labels.js';
import { splitOptions } from '../training/dataset/split-options.js';
import type { Transactions } from '../training/dataset/transactions.js';
import { blockedAlone, headToHead, type Pair, type RowDecisions } from '../training/evaluation/head-to-head.js';
import type { Disagreement, ModelComparison } from './compare/comparison.js';
import { readTruth, rowsToJudge } from './compare/judged-rows.js';
import { transactionOptions } from './input/options.js';
import { policyOption, readPolicy } from './input/policy.js';
import { feedFor } from './score/feed-for.js';
import { feedChunks } from './streaming/chunks.js';
import { type Feed, withFeed } from './streaming/feed.js';
import { readingLabels } from './streaming/found-labels.js';
import { feedOptions } from './streaming/options.js';
import { useInDeciding } from './streaming/work.js';

export const compareOptions = z.strictObject({
  policy: policyOption,
  ...feedOptions.omit({ shards: true }).shape,
  ...transactionOptions.pick({ label: true, fraudValues: true, trueFraudRate: true }).shape,
  testFrom: splitOptions.shape.testFrom.describe(
    'Judge rows from this time (default: after the last that either model learned from)',
  ),
  testUntil: splitOptions.shape.testUntil.describe('Judge rows before this time'),
  ...readOptions.shape,
});

export type CompareOptions = z.input<typeof compareOptions> & Run;
type Settings = z.output<typeof compareOptions>;

interface Contender {
  readonly name: string;
  readonly file?: string;
  readonly model: FraudModel;
  readonly setup: Setup & FraudModel;
}

const both = <Given, Made>([a, b]: Pair<Given>, make: (each: Given) => Made): Pair<Made> => [make(a), make(b)];

/** Lets two models decide the same rows, each as `score` would, and judges them by the labels. */
export async function compareModels(
  given: Pair<FraudModel | string>,
  input: TableInput,
  givenOptions: CompareOptions = {},
  names: Pair<string> = ['A', 'B'],
): Promise<ModelComparison> {
  const start = performance.now();
  const [run, options] = parseCall(compareOptions, givenOptions, 'compare');
  const context = createContext(run);
  const policy = readPolicy(options.policy);
  const contenderAt = async (at: number): Promise<Contender> => {
    const own = given[at];
    const model = await withRatesFile(typeof own === 'string' ? (await readModel(own)).model : own, options, context);
    const file = typeof own === 'string' ? own : undefined;
    return { name: names[at], file, model, setup: readingLabels(setUp(model, policy)) };
  };
  const contenders = [await contenderAt(0), await contenderAt(1)] as const;
  const [costs, otherCosts] = both(contenders, ({ setup }) => costsOf(setup.policy));
  if (!isDeepStrictEqual(costs, otherCosts)) {
    context.warn(`The models have different costs. Both are priced at those of ${names[0]}; --policy sets others.`);
  }
  return withTransactionSource(input, options, context, async (source) => {
    const decided = [
      await decisionsOf(contenders[0], input, source, options, context),
      await decisionsOf(contenders[1], input, source, options, context),
    ] as const;
    const models = both(contenders, ({ model }) => model);
    const labelDelay = formatDuration(models[0].labelDelay);
    const transactions = await readTruth(source, models, { ...options, labelDelay, seed: 0 }, context);
    const { labels = new Float64Array(), losses, times, timeUnit } = transactions;
    const rows = rowsToJudge(transactions, contenders, options, context);
    const settled = settledRows({ ...transactions, rows }, labels);
    const unlabelled = keepWhere(rows, (row) => Number.isNaN(labels[row]));
    const truth = testTruthOf(transactions, settled);
    const judged = both(decided, (all) => ({ scores: gather(all.scores, settled), marks: gather(all.marks, settled) }));
    const unjudged = both(decided, ({ marks }) => gather(marks, unlabelled));
    const result = headToHead(truth, costs, judged, blockedAlone(unjudged, losses && gather(losses, unlabelled)));
    for (const [at, amount] of result.blockedUnlabelled.entries()) {
      if (amount === 0) continue;
      context.warn(
        `Only ${names[at]} blocks payments worth ${formatMoney(amount)} that have no label. To win, ${names[1 - at]} must lead by more than that.`,
      );
    }
    const span = times && extent(gather(times, settled));
    return {
      files: source.files,
      models: both(contenders, ({ name, file, model }) => ({ name, method: model.method.kind, file })),
      period: span && span[0] <= span[1] ? both(span, (time) => fromMilliseconds(time, timeUnit)) : undefined,
      costs,
      ...result,
      curves: both(judged, ({ scores }) => (result.lead.averagePrecision ? rankingPoints(curveOf(truth, scores)) : [])),
      disagreements: disagreementsIn(transactions, rows, decided),
      warnings: context.warnings,
      seconds: (performance.now() - start) / 1000,
    };
  });
}

/** Every row's score and action, in input order. */
async function decisionsOf(
  { name, model, setup }: Contender,
  input: TableInput,
  source: Source,
  { history: past, chargebacks, memory, ...reading }: Settings,
  context: Context,
): Promise<RowDecisions> {
  const parts: (RowDecisions & { rows: Float64Array })[] = [];
  try {
    const spec = { input, past, chargebacks, reading, memory, ...feedFor(setup, model, source) };
    await withWorkspace((space) => {
      const engine = new ChunkEngine(setup, space, { skipsReasons: true });
      const decideFeed = async (feed: Feed): Promise<void> => {
        for await (const chunk of feedChunks(feed, useInDeciding(setup), `Scoring with ${name}`, context)) {
          const { scores, alerts } = await engine.decide(chunk, { signal: context.signal });
          parts.push({
            rows: Float64Array.from(chunk.own, (row) => chunk.inputRows[row]),
            scores: gather(scores, chunk.own),
            marks: Uint8Array.from(chunk.own, (row) => markOf(alerts.get(row)?.action ?? 'allow')),
          });
        }
      };
      return withFeed(spec, context, decideFeed, source);
    });
  } catch (error) {
    if (error instanceof InputError) throw new InputError(`With ${name}: ${error.message}`);
    throw error;
  }
  const count = sumOver(parts, ({ rows }) => rows.length);
  const all = { scores: new Float64Array(count), marks: new Uint8Array(count) };
  for (const { rows, scores, marks } of parts) {
    for (let at = 0; at < rows.length; at++) {
      all.scores[rows[at]] = scores[at];
      all.marks[rows[at]] = marks[at];
    }
  }
  return all;
}

function disagreementsIn(
  { table, schema: { roles }, labels }: Transactions,
  rows: Int32Array,
  decided: Pair<RowDecisions>,
): Disagreement[] {
  const ids = roles.id === undefined ? undefined : textOf(table, roles.id);
  const amounts = numbersIfNamed(table, roles.amount);
  const known = (value: number | undefined) => (Number.isNaN(value) ? undefined : value);
  const differing = keepWhere(rows, (row) => decided[0].marks[row] !== decided[1].marks[row]);
  return Array.from(differing, (row): Disagreement => {
    const id = ids?.levels[ids.codes[row]];
    return {
      row: row + 1,
      id: id && maskCardNumbers(id, 'certain'),
      amount: known(amounts?.[row]),
      label: known(labels?.[row]),
      actions: both(decided, ({ marks }) => MARKS[marks[row]]),
      scores: both(decided, ({ scores }) => scores[row]),
    };
  }).sort((a, b) => (b.label ?? 0) - (a.label ?? 0) || Math.abs(b.amount ?? 0) - Math.abs(a.amount ?? 0));
}
