import * as z from 'zod';
import { evenlySpaced, gather, range } from '../core/arrays.js';
import { parseOptions } from '../core/options.js';
import { type Run, splitRun } from '../core/run.js';
import { explainAlerts, importanceOver } from '../model/alerts.js';
import { scoreRows } from '../model/batch.js';
import type { Source, TableInput } from '../table/source.js';
import { baselinesFor } from '../training/baselines.js';
import { decideOpenRows, openRows } from '../training/decide-rows.js';
import { evaluate } from '../training/evaluation.js';
import { FEWEST_FRAUDS_TO_LEARN_FROM } from '../training/labelled-default.js';
import { prepareStudy, studyOptions } from '../training/study.js';
import { learnsFromLabels, namedRecipes, trainModel, trainOptions } from '../training/train.js';
import { countFrauds, type Transactions } from '../training/transactions.js';
import { auditSplit, compareMethods, describeModel, describeRows } from './describe-detection.js';
import type { Detection } from './detection.js';
import { loadRules, rulesOptions } from './rules-option.js';
import { createContext, requireBothClasses, transactionOptions, withTransactions } from './transactions.js';

export const detectOptions = z.strictObject({
  ...transactionOptions.shape,
  ...studyOptions.shape,
  ...trainOptions.shape,
  ...rulesOptions.shape,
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
  return withTransactions(input, options, context, async (transactions, source) => {
    requireBothClasses(transactions);
    const split = options.split ?? (isNamed || needsSplit(transactions, options) ? undefined : 'none');
    const study = await prepareStudy(
      transactions,
      { ...options, split },
      (made) => learnsFromLabels(options, made),
      context,
    );
    const trained = await trainModel(study, options, rules, context);
    const { model, evidence } = trained;
    const { rows } = transactions.table;
    const scores =
      evidence.rows.length === rows ? evidence.scores : await scoreRows(model, study.material, range(rows), context);
    const flagged = await decideOpenRows(study, trained, scores, context);
    const isAlert = new Uint8Array(rows);
    for (const { row } of flagged) isAlert[row] = 1;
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
    const alerts = await explainAlerts(model, study.material, flagged, context);
    const telling = [Int32Array.from(flagged, ({ row }) => row), openRows(study)].flatMap((some) => [
      ...evenlySpaced(some, IMPORTANCE_ROWS / 2),
    ]);
    const { parts, ...described } = describeRows(study, scores, flagged);
    const detection: Detection = {
      files: source.files,
      ...described,
      ...describeModel(trained),
      methods: await compareMethods(study, trained, isNamed, evaluation, context),
      isCheckCostAssumed: typed.checkCost === undefined,
      evaluation,
      importance: await importanceOver(model, study.material, Int32Array.from(telling), context),
      audit: auditSplit(study, context),
      warnings: context.warnings,
      seconds: (performance.now() - start) / 1000,
      model,
      alerts,
      scores,
      parts,
      isAlert,
    };
    await whileOpen?.(detection, source);
    return detection;
  });
}

/** With a handful of frauds nothing learns from labels, so no row need be held out and every row can be flagged. */
function needsSplit({ labels, rows }: Transactions, options: z.output<typeof detectOptions>): boolean {
  const { trainFrom, trainUntil, testFrom, testUntil, genuineOnly, flag } = options;
  const isAskedFor =
    [trainFrom, trainUntil, testFrom, testUntil, genuineOnly].some((each) => each !== undefined) ||
    /cost|recall/.test(flag ?? '');
  return isAskedFor || !labels || countFrauds(labels, rows) >= FEWEST_FRAUDS_TO_LEARN_FROM;
}
