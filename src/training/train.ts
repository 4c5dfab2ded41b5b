import type { Context } from '../core/context.js';
import type { Calibration } from '../decisions/calibration.js';
import { compileRules, type Rule } from '../decisions/rules/rules.js';
import { scoreRows } from '../model/batch.js';
import { ruleFields } from '../model/judge.js';
import type { FraudModel, Pipeline } from '../model/model.js';
import { warnOfFewFrauds, warnOfLateLabels, warnOfTies } from './cautions.js';
import { chooseMethod } from './choose-method.js';
import { FEWEST_FRAUDS_TO_LEARN_FROM } from './labelled-default.js';
import { type Evidence, evidenceOf, heldOutEvidence } from './policy/evidence.js';
import { fitCalibration } from './policy/fit-calibration.js';
import { fitPolicy } from './policy/fit-policy.js';
import { type Flag, parseFlag } from './policy/flag.js';
import { needsLabels } from './recipe.js';
import { measureReference } from './reference.js';
import { type Candidate, finalPipeline, validationTruth } from './selection.js';
import { fraudsToLearnFrom } from './study/split.js';
import type { Study } from './study/study.js';
import { openRows } from './study/study.js';
import type { TrainOptions } from './train-options.js';

export interface Trained {
  readonly model: FraudModel;
  readonly candidates: readonly Candidate[];
  readonly chosen: Candidate;
  readonly flag: Flag;
  /** The rows that set the threshold, as scored by a model that had not learned their labels. */
  readonly evidence: Evidence;
}

const TOP_SHARE_WITHOUT_LABELS = 0.01;

/** Chooses a method on the validation rows, then calibrates it and sets its threshold there. It reads no test row. */
export async function trainModel(
  study: Study,
  options: TrainOptions,
  rules: readonly Rule[],
  context: Context,
): Promise<Trained> {
  const { transactions, material } = study;
  const { columns, roles } = transactions.schema;
  const inputs = { columns, roles, history: material.plan };
  // Checked before the fitting, so that a slip in a rule costs no wait.
  compileRules(rules, ruleFields(inputs, validationTruth(study) !== undefined));

  const { candidates, chosen } = await chooseMethod(study, options, context);
  const pipeline = await finalPipeline(chosen, study, context);
  for (const warning of pipeline.method.warnings ?? []) context.warn(warning);

  const { flag, calibration, policy, evidence } = await fitDecisions(study, chosen, pipeline, options, context);
  const reference = await measureReference(pipeline, material, evidence.rows, context);
  const model = { ...inputs, ...pipeline, calibration, policy, rules, labelDelay: transactions.labelDelay, reference };
  return { model, candidates, chosen, flag, evidence };
}

/** From scores to alerts: calibrates them where the labels allow it, and sets the threshold. */
async function fitDecisions(
  study: Study,
  chosen: Candidate,
  pipeline: Pipeline,
  options: TrainOptions,
  context: Context,
): Promise<Pick<Trained, 'flag' | 'evidence'> & Pick<FraudModel, 'calibration' | 'policy'>> {
  const { transactions, split, material } = study;
  const labelled = validationTruth(study) && evidenceOf(chosen, study);
  const frauds = fraudsToLearnFrom(split);
  const trustsLabels = labelled !== undefined && (needsLabels(chosen.recipe) || frauds >= FEWEST_FRAUDS_TO_LEARN_FROM);
  if (split.labels && !trustsLabels) warnOfFewFrauds(frauds, options, context);
  const flag = parseFlag(options.flag ?? '') ?? defaultFlag(trustsLabels, transactions.losses !== undefined);

  let calibration: Calibration | undefined;
  if (labelled && (trustsLabels || flag.kind === 'expected-cost')) {
    const unseen = (await heldOutEvidence(chosen, study, context)) ?? labelled;
    calibration = fitCalibration(unseen.truth, unseen.scores);
  }

  // A share is of all rows, and the labelled ones can stand for all only where no label is missing.
  const ranksAllRows = flag.kind.startsWith('top') && split.unlabelled.length > 0 && !needsLabels(chosen.recipe);
  const rows = split.trainWithoutLabels;
  const evidence =
    labelled && !ranksAllRows ? labelled : { rows, scores: await scoreRows(pipeline, material, rows, context) };
  const request = { ...options, flag, method: pipeline.method, calibration, openRows: openRows(study).length };
  const policy = fitPolicy(request, evidence, transactions);
  warnOfTies(flag, evidence, policy.threshold, context);
  if (calibration) warnOfLateLabels(study, context);
  return { flag, calibration, policy, evidence };
}

function defaultFlag(trustsLabels: boolean, hasAmounts: boolean): Flag {
  if (!trustsLabels) return { kind: 'top-share', value: TOP_SHARE_WITHOUT_LABELS };
  return { kind: hasAmounts ? 'expected-cost' : 'cost' };
}
