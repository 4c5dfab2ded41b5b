import { resolve } from 'node:path';
import * as z from 'zod';
import { extent, gather, keepWhere } from '../core/arrays.js';
import { createContext } from '../core/context.js';
import { InputError } from '../core/errors.js';
import { parseOptions } from '../core/options.js';
import { type Run, splitRun } from '../core/run.js';
import { DAY, durationOption, fromMilliseconds, parseDuration } from '../core/time.js';
import type { Rule } from '../decisions/rules/rules.js';
import type { TableInput } from '../table/source.js';
import { learnsFromLabels, namedRecipes } from '../training/choose-method.js';
import { type Replay, replay } from '../training/evaluation/replay.js';
import { timeCut } from '../training/folds.js';
import { isSettled } from '../training/study/known-labels.js';
import type { Material } from '../training/study/material.js';
import { parseBound } from '../training/study/split-options.js';
import { prepareStudy, studyOptions } from '../training/study/study.js';
import type { Transactions } from '../training/study/transactions.js';
import { trainOptions } from '../training/train-options.js';
import { type Backtest, type BacktestFold, totalUp } from './backtest-result.js';
import { type ExecutorOption, localExecutor, sharedFiles, type Task } from './executor.js';
import { withTransactions } from './input/load.js';
import { transactionOptions } from './input/options.js';
import { loadRules, rulesOptions } from './input/rules.js';
import { requireBothClasses } from './input/transactions.js';

const MOST_FOLDS = 1000;

export const backtestOptions = z.strictObject({
  ...transactionOptions.shape,
  ...studyOptions.omit({ split: true, trainUntil: true }).shape,
  testFrom: studyOptions.shape.testFrom.describe('Replay from this time (default: the later half of the rows)'),
  folds: z.int().min(1).max(MOST_FOLDS).default(4).describe('How many times the model is trained'),
  retrainEvery: durationOption.optional().describe('Retrain after this long, in place of --folds'),
  trainWindow: durationOption.optional().describe('Train on this much of the past (default: all of it)'),
  topCards: z.int().min(1).default(100).describe('Cards that can be checked in a day, for card precision'),
  ...trainOptions.shape,
  ...rulesOptions.shape,
});

export type BacktestOptions = z.input<typeof backtestOptions> & ExecutorOption & Run;
type Settings = z.output<typeof backtestOptions>;

interface Shared {
  readonly files: readonly string[];
  readonly options: Settings;
  readonly rules: readonly Rule[];
}

interface Loaded extends Omit<Shared, 'files'> {
  readonly transactions: Transactions;
  /** The last fold's, since history is the same for every fold that has the same plan. */
  material?: Material;
}

/** In milliseconds. The last period has no end. */
interface Period {
  readonly from: number;
  readonly until?: number;
}

export const foldTask: Task<Shared, Loaded, Period, Replay & { warnings: string[] }> = {
  name: 'backtest',
  paths: ({ files, options: { chargebacks } }) => ({
    reads: typeof chargebacks === 'string' ? [...files, chargebacks] : files,
  }),
  prepare: ({ files, options, rules }, run) =>
    withTransactions(files, options, createContext(run), async (transactions) => ({ transactions, options, rules })),
  async run(loaded, { from, until }, run) {
    const { transactions, options, rules } = loaded;
    const context = createContext(run);
    const shown = (time: number): string | number => fromMilliseconds(time, transactions.timeUnit);
    const earliest = parseBound(transactions, '--train-from', options.trainFrom) ?? -Infinity;
    const window = options.trainWindow ? parseDuration(options.trainWindow) + transactions.labelDelay : Infinity;
    const trainFrom = Math.max(earliest, from - window);
    const bounds = {
      trainFrom: Number.isFinite(trainFrom) ? shown(trainFrom) : undefined,
      testFrom: shown(from),
      testUntil: until === undefined ? options.testUntil : shown(until),
    };
    try {
      const usesLabels = learnsFromLabels.bind(undefined, options);
      const study = await prepareStudy(transactions, { ...options, ...bounds }, usesLabels, context, loaded.material);
      loaded.material = study.material;
      return { ...(await replay(study, options, rules, context)), warnings: context.warnings };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(
        `In the fold from ${bounds.testFrom}: ${error.problem}`,
        error.hint ?? 'Start later, with --test-from.',
      );
    }
  },
};

/** Replays time: trains on what was known, decides the next period, and trains again. */
export async function backtest(
  input: TableInput,
  { executor = localExecutor, ...given }: BacktestOptions = {},
): Promise<Backtest> {
  const [run, typed] = splitRun(given);
  const parsed = parseOptions(backtestOptions, typed, 'backtest');
  const options =
    typeof parsed.chargebacks === 'string' ? { ...parsed, chargebacks: resolve(parsed.chargebacks) } : parsed;
  namedRecipes(options);
  const rules = await loadRules(options.rules);
  const context = createContext(run);
  return withTransactions(input, options, context, async (transactions, { files }) => {
    requireBothClasses(transactions);
    const periods = periodsOf(transactions, options);
    const shared = { files: sharedFiles(input, executor), options, rules };
    const replays = await executor.map(
      foldTask,
      { shared, context: { transactions, options, rules }, items: periods, stage: 'Replaying' },
      run,
    );
    const folds = replays.map(({ warnings, ...replayed }, at): BacktestFold & Replay => {
      for (const warning of warnings) context.warn(warning);
      const [from, until] = [periods[at].from, periods[at].until].map((time) =>
        time === undefined ? time : fromMilliseconds(time, transactions.timeUnit),
      );
      return { from: from as string | number, until, ...replayed };
    });
    const settings = {
      checkCost: options.checkCost,
      isCheckCostAssumed: typed.checkCost === undefined,
      topCards: options.topCards,
    };
    return { files, ...settings, ...totalUp(transactions, folds), warnings: context.warnings };
  });
}

function periodsOf(transactions: Transactions, options: Settings): Period[] {
  const { labels, times } = transactions;
  if (!labels || !times) {
    throw new InputError(
      `A backtest needs ${labels ? 'a time column' : 'labels'}.`,
      `Name the column with ${labels ? '--time' : '--label'}.`,
    );
  }
  const end = parseBound(transactions, '--test-until', options.testUntil) ?? Infinity;
  const judged = gather(
    times,
    keepWhere(
      transactions.rows,
      (row) => times[row] < end && !Number.isNaN(labels[row]) && isSettled(transactions, row),
    ),
  );
  const [first, last] = extent(judged);
  const middle = timeCut(judged, 0.5);
  // Whole days make the daily figures whole, where there are days enough.
  const tick = last - middle >= options.folds * DAY && middle - first > DAY ? DAY : 1;
  const start = parseBound(transactions, '--test-from', options.testFrom) ?? Math.floor(middle / tick) * tick;
  if (!(start <= last))
    throw new InputError(
      'No labelled rows are left to replay.',
      'The rows need several times, and some after --test-from.',
    );
  const length = options.retrainEvery ? parseDuration(options.retrainEvery) : (last - start + 1) / options.folds;
  const count = options.retrainEvery ? Math.floor((last - start) / length) + 1 : options.folds;
  if (!(count <= MOST_FOLDS))
    throw new InputError(
      `--retrain-every ${options.retrainEvery} gives more than ${MOST_FOLDS} folds.`,
      'Retrain less often.',
    );
  const grain = options.retrainEvery ? 1 : tick;
  const cuts = Array.from({ length: count }, (_, fold) => start + Math.round((fold * length) / grain) * grain);
  return cuts
    .map((from, fold) => ({ from, until: cuts.at(fold + 1) }))
    .filter(({ from, until = Infinity }) => judged.some((time) => time >= from && time < until));
}
