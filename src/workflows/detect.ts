import * as z from 'zod';
import { gather } from '../core/arrays.js';
import { type Context, createContext } from '../core/context.js';
import { parseOptions } from '../core/options.js';
import { type Run, splitRun } from '../core/run.js';
import { columnNamed } from '../core/table.js';
import type { GivenPolicy } from '../decisions/given-policy.js';
import { costsOf } from '../decisions/policy.js';
import type { Alert } from '../engine/decide.js';
import { withTransactionSource } from '../table/added/transaction-source.js';
import type { RowFinder } from '../table/find-rows.js';
import type { Source, TableInput } from '../table/source.js';
import { datasetFor, namedSpecs } from '../training/choose-method.js';
import { datasetOptions, type SplitDataset } from '../training/dataset/dataset.js';
import { hasTimeBounds } from '../training/dataset/split-options.js';
import { countFrauds, type Transactions } from '../training/dataset/transactions.js';
import { baselinesFor } from '../training/evaluation/baselines.js';
import { breakdownOptions, breakdownsOf } from '../training/evaluation/breakdowns.js';
import { type Evaluation, evaluate } from '../training/evaluation/evaluation.js';
import { UNFAIR_LABELS } from '../training/evaluation/labelled-part.js';
import { withRules } from '../training/evaluation/rule-effects.js';
import type { Booster } from '../training/imported/booster.js';
import { importedDataset } from '../training/imported/imported-dataset.js';
import { importOptions, readBooster } from '../training/imported/read-booster.js';
import { plainName } from '../training/imported/spelling.js';
import { FEWEST_FRAUDS_TO_LEARN_FROM } from '../training/labelled-default.js';
import { keepWhatHelps } from '../training/pruning.js';
import { setupOf, type Trained, trainModel } from '../training/train.js';
import { trainOptions } from '../training/train-options.js';
import { alertOptions } from './alert-options.js';
import { auditSplit } from './detect/audit.js';
import { type DatasetDecisions, decideAll, heldRows, type PartedRows } from './detect/decide.js';
import { compareMethods, describeDataset, describeImportance, describeModel } from './detect/describe.js';
import type { Detection, RowOutcomes } from './detect/detection.js';
import { largeInputOptions, sampleIfLarge } from './detect/large-input.js';
import { largeRows } from './detect/large-rows.js';
import { packIds } from './detect/packed-ids.js';
import { reviewOptions, withVerdicts } from './detect/reviewed.js';
import { trainingRecord } from './detect/training-record.js';
import { loadTransactions } from './input/load.js';
import { transactionOptions } from './input/options.js';
import { flagsOf, loadPolicy, policyOptions } from './input/policy.js';
import { requireBothClasses } from './input/transactions.js';

export const detectOptions = z.strictObject({
  ...transactionOptions.shape,
  ...datasetOptions.shape,
  ...trainOptions.shape,
  ...importOptions.shape,
  ...reviewOptions.shape,
  ...policyOptions.shape,
  ...largeInputOptions.shape,
  ...alertOptions.shape,
  ...breakdownOptions.shape,
});

export type DetectOptions = z.input<typeof detectOptions> & Run;
type Settings = z.output<typeof detectOptions>;

const LISTS_STAY_OUT =
  "A model holds no list's values. Give the policy to score, serve and the runtime too, since its rules need them.";

/**
 * From transactions to alerts, figures and a model. `whileOpen` can read the input's own cells before it closes, and
 * gets a quicker way to search it where it is held whole.
 */
export async function detect(
  input: TableInput,
  given: DetectOptions = {},
  whileOpen?: (detection: Detection, source: Source, finder?: RowFinder) => Promise<void>,
): Promise<Detection> {
  const start = performance.now();
  const [run, typed] = splitRun(given);
  const parsed = parseOptions(detectOptions, typed, 'detect');
  const policy = loadPolicy(parsed);
  const stated = flagsOf(policy, typed);
  const options = { ...parsed, ...stated };
  const isNamed = namedSpecs(options) !== undefined;
  const context = createContext(run);
  return withTransactionSource(input, options, context, async (source) => {
    const decided = await learnAndDecide(source, options, policy, context);
    const { dataset, trained, outcome, inDataset } = decided;
    const model = { ...trained.model, training: trainingRecord(dataset, options, stated.checkCost !== undefined) };
    const { summaries, ...everyRow } = outcome;
    const evaluation = await evaluateIfLabelled(decided, options, context);
    if (model.listNames?.length) context.warn(LISTS_STAY_OUT);
    if (evaluation?.caveat) context.warn(UNFAIR_LABELS);
    const detection: Detection = {
      files: source.files,
      rows: outcome.scores.length,
      ...describeDataset(dataset, inDataset.scores, summaries),
      ...describeModel(trained),
      methods: await compareMethods(dataset, trained, isNamed, evaluation, context),
      isCheckCostAssumed: stated.checkCost === undefined,
      evaluation,
      breakdowns: breakdownsOf(dataset, options.by ?? [], inDataset, costsOf(model.policy), context),
      importance: await describeImportance(dataset, model, inDataset.isAlert, context),
      audit: auditSplit(dataset, context),
      warnings: context.warnings,
      seconds: (performance.now() - start) / 1000,
      model,
      ...everyRow,
    };
    const { table } = dataset.transactions;
    await whileOpen?.(detection, source, table.rows === detection.rows ? () => [table] : undefined);
    return detection;
  });
}

interface Decided {
  readonly dataset: SplitDataset;
  readonly trained: Trained;
  readonly outcome: RowOutcomes;
  readonly inDataset: DatasetDecisions;
  /** The input, to be decided again by a changed model. */
  rowsFor(trained: Trained): Promise<PartedRows>;
}

async function learnAndDecide(
  source: Source,
  options: Settings,
  policy: GivenPolicy,
  context: Context,
): Promise<Decided> {
  const compared = options.rule ?? [];
  const booster = readBooster(options);
  const imported = booster?.inputs.map(({ name }) => plainName(name)).join();
  const conditions = [
    ...(policy.rules ?? []).map(({ when }) => when),
    ...compared,
    ...(options.keep ?? []),
    ...(options.by ?? []),
    ...source.names.filter((name) => imported?.includes(plainName(name))),
  ];
  const large = options.verdicts === undefined && (await sampleIfLarge(source, options, conditions, context));
  const { transactions, withId } = large
    ? { transactions: large.transactions, withId: (alert: Alert) => alert }
    : await loadTransactions(source, options, context)
        .then((loaded) => withVerdicts(loaded, options, context))
        .then((loaded) => packIds(loaded, conditions, Boolean(policy.letThrough)));
  const dataset = await datasetOf(transactions, booster, options, context);
  const trained = await trainModel(dataset, options, policy, context);
  const rowsFor = async (decider: Trained) =>
    large
      ? largeRows(large, dataset, setupOf(decider), options, context)
      : heldRows(dataset, decider, options, context);
  const { outcome, inDataset } = await decideAll(await rowsFor(trained), dataset, trained, compared, context);
  const [alerts, waived] = [outcome.alerts.map(withId), outcome.waived.map(withId)];
  return { dataset, trained, outcome: { ...outcome, alerts, waived }, inDataset, rowsFor };
}

async function datasetOf(
  transactions: Transactions,
  booster: Booster | undefined,
  options: Settings,
  context: Context,
): Promise<SplitDataset> {
  for (const column of options.by ?? []) columnNamed(transactions.table, column);
  // Rows known to be genuine, among blanks, are all that --genuine-only needs.
  if (!(options.genuineOnly && transactions.labels?.includes(0))) requireBothClasses(transactions);
  const split = options.split ?? (needsSplit(transactions, options) ? undefined : 'none');
  if (booster) return importedDataset(booster, transactions, { ...options, split }, context);
  const dataset = await datasetFor(transactions, { ...options, split }, context);
  return dataset.isSupervised ? keepWhatHelps(dataset, context) : dataset;
}

/** With a handful of frauds nothing learns from labels, so no row need be held out and every row can be flagged. */
function needsSplit({ labels, rows }: Transactions, options: Settings): boolean {
  const { genuineOnly, flag = '' } = options;
  if (namedSpecs(options) || hasTimeBounds(options) || genuineOnly || /cost|recall/.test(flag)) {
    return true;
  }
  return !labels || countFrauds(labels, rows) >= FEWEST_FRAUDS_TO_LEARN_FROM;
}

async function evaluateIfLabelled(
  decided: Decided,
  { rule, baseline }: Settings,
  context: Context,
): Promise<Evaluation | undefined> {
  const { dataset, trained, inDataset } = decided;
  const { transactions, split } = dataset;
  if (transactions.labels && split.test.length > 0) {
    const rivals = baselinesFor(dataset, costsOf(trained.model.policy), rule ?? [], inDataset.matches);
    const alone = trained.model.rules.length > 0 ? await marksWithoutRules(decided, context) : undefined;
    return evaluate(dataset, trained, inDataset.scores, gather(inDataset.marks, split.test), rivals, alone);
  }
  if (rule || baseline) context.warn('Without labels, a baseline cannot be compared with the model.');
  return undefined;
}

/** What the model alone would do with each test row. */
async function marksWithoutRules({ dataset, trained, rowsFor }: Decided, context: Context): Promise<Uint8Array> {
  const alone = withRules(trained, []);
  const { inDataset } = await decideAll({ ...(await rowsFor(alone)), skipsReasons: true }, dataset, alone, [], context);
  return gather(inDataset.marks, dataset.split.test);
}
