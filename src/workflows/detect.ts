import * as z from 'zod';
import { evenlySpaced, gather, indexesWhere, range } from '../core/arrays.js';
import { type Context, createContext } from '../core/context.js';
import { parseOptions } from '../core/options.js';
import { type Run, splitRun } from '../core/run.js';
import { explainAlerts, importanceOver } from '../model/alerts.js';
import { scoreRows } from '../model/batch.js';
import type { Source, TableInput } from '../table/source.js';
import { baselinesFor } from '../training/evaluation/baselines.js';
import { decideOpenRows, openRows } from '../training/evaluation/decide-rows.js';
import { evaluate } from '../training/evaluation/evaluation.js';
import { FEWEST_FRAUDS_TO_LEARN_FROM } from '../training/labelled-default.js';
import { prepareStudy, type Study, studyOptions } from '../training/study/study.js';
import { countFrauds, type Transactions } from '../training/study/transactions.js';
import { learnsFromLabels, namedRecipes, type Trained, trainModel, trainOptions } from '../training/train.js';
import { decideLarge } from './detect/decide-large.js';
import {
  auditSplit,
  compareMethods,
  describeModel,
  describeStudy,
  partsOfRows,
  summariseParts,
} from './detect/describe.js';
import type { Detection, RowOutcomes } from './detect/detection.js';
import { largeInputOptions, sampleIfLarge } from './detect/large-input.js';
import { trainOnSample } from './detect/train-on-sample.js';
import { loadTransactions, withSource } from './input/load.js';
import { transactionOptions } from './input/options.js';
import { loadRules, rulesOptions } from './input/rules.js';
import { requireBothClasses } from './input/transactions.js';

export const detectOptions = z.strictObject({
  ...transactionOptions.shape,
  ...studyOptions.shape,
  ...trainOptions.shape,
  ...rulesOptions.shape,
  ...largeInputOptions.shape,
});

export type DetectOptions = z.input<typeof detectOptions> & Run;

/** Half of them alerts and half any rows, so that what matters overall is not only what marks the bulk. */
const IMPORTANCE_ROWS = 300;

/** From transactions to alerts, figures and a model. `whileOpen` can read the input's own cells before it closes. */
export async function detect(
  input: TableInput,
  given: DetectOptions = {},
  whileOpen?: (detection: Detection, source: Source) => Promise<void>,
): Promise<Detection> {
  const start = performance.now();
  const [run, typed] = splitRun(given);
  const options = parseOptions(detectOptions, typed, 'detect');
  const isNamed = namedRecipes(options) !== undefined;
  const rules = await loadRules(options.rules);
  const context = createContext(run);
  return withSource(input, options, context, async (source) => {
    const conditions = [...rules.map(({ when }) => when), ...(options.rule ?? []), ...(options.keep ?? [])];
    const large = await sampleIfLarge(source, options, conditions, context);
    const transactions = large?.transactions ?? (await loadTransactions(source, options, context));
    // Rows known to be genuine, among blanks, are all that --genuine-only needs.
    if (!(options.genuineOnly && transactions.labels?.includes(0))) requireBothClasses(transactions);
    const split = options.split ?? (isNamed || needsSplit(transactions, options) ? undefined : 'none');
    const study = await prepareStudy(
      transactions,
      { ...options, split },
      (made) => learnsFromLabels(options, made),
      context,
    );
    const trained = await (large
      ? trainOnSample(large, study, options, rules, context)
      : trainModel(study, options, rules, context));
    const { model } = trained;
    const outcome = await (large
      ? decideLarge(large, study, trained, options, context)
      : decideHeld(study, trained, context));
    // Figures come from the rows that are held, which for a large input are its sample.
    const [scores, isAlert] = large
      ? [gather(outcome.scores, large.inputRows), gather(outcome.isAlert, large.inputRows)]
      : [outcome.scores, outcome.isAlert];
    const evaluation =
      transactions.labels && study.split.test.length > 0
        ? evaluate(
            study,
            trained,
            scores,
            gather(isAlert, study.split.test),
            baselinesFor(study, model, options.rule ?? [], scores),
          )
        : undefined;
    if (!evaluation && (options.rule || options.baseline))
      context.warn('Without labels, a baseline cannot be compared with the model.');
    const flagged = indexesWhere(isAlert.length, (row) => isAlert[row] === 1);
    const telling = [flagged, openRows(study)].flatMap((some) => [...evenlySpaced(some, IMPORTANCE_ROWS / 2)]);
    const { summaries, ...everyRow } = outcome;
    const detection: Detection = {
      files: source.files,
      rows: outcome.scores.length,
      ...describeStudy(study, scores, summaries),
      ...describeModel(trained),
      methods: await compareMethods(study, trained, isNamed, evaluation, context),
      isCheckCostAssumed: typed.checkCost === undefined,
      evaluation,
      importance: await importanceOver(model, study.material, Int32Array.from(telling), context),
      audit: auditSplit(study, context),
      warnings: context.warnings,
      seconds: (performance.now() - start) / 1000,
      model,
      ...everyRow,
    };
    await whileOpen?.(detection, source);
    return detection;
  });
}

async function decideHeld(study: Study, trained: Trained, context: Context): Promise<RowOutcomes> {
  const { model, evidence } = trained;
  const { table, losses } = study.transactions;
  const scores =
    evidence.rows.length === table.rows
      ? evidence.scores
      : await scoreRows(model, study.material, range(table.rows), context);
  const flagged = await decideOpenRows(study, trained, scores, context);
  const isAlert = new Uint8Array(table.rows);
  for (const { row } of flagged) isAlert[row] = 1;
  const parts = partsOfRows(study);
  const amount = losses && flagged.reduce((total, { row }) => total + losses[row], 0);
  return {
    flagged: { rows: flagged.length, of: openRows(study).length, amount },
    alerts: await explainAlerts(model, study.material, flagged, context),
    scores,
    parts,
    isAlert,
    summaries: summariseParts(study, parts),
  };
}

/** With a handful of frauds nothing learns from labels, so no row need be held out and every row can be flagged. */
function needsSplit({ labels, rows }: Transactions, options: z.output<typeof detectOptions>): boolean {
  const { trainFrom, trainUntil, testFrom, testUntil, genuineOnly, flag } = options;
  const isAskedFor =
    [trainFrom, trainUntil, testFrom, testUntil, genuineOnly].some((each) => each !== undefined) ||
    /cost|recall/.test(flag ?? '');
  return isAskedFor || !labels || countFrauds(labels, rows) >= FEWEST_FRAUDS_TO_LEARN_FROM;
}
