import * as z from 'zod';
import type { Context } from '../core/context.js';
import { InputError } from '../core/errors.js';
import { countOf } from '../core/wording.js';
import { compileRules, type Rule } from '../decisions/rules/rules.js';
import { DEFAULT_CHECK_COST } from '../metrics/outcomes.js';
import { scoreRows } from '../model/batch.js';
import { ruleFields } from '../model/judge.js';
import type { FraudModel } from '../model/model.js';
import { requireClassesToLearn, warnOfLateLabels, warnOfTies } from './cautions.js';
import { LABEL_FREE_DEFAULT } from './label-free-default.js';
import { chooseLabelled, FEWEST_FRAUDS_TO_LEARN_FROM, labelledRecipes } from './labelled-default.js';
import { fitCalibration } from './policy/fit-calibration.js';
import { type Evidence, fitPolicy } from './policy/fit-policy.js';
import { type Flag, flagOption, parseFlag } from './policy/flag.js';
import { needsLabels, type Recipe } from './recipe.js';
import { measureReference } from './reference.js';
import { type RecipeOptions, recipeOptions, requestedRecipes, withChoices } from './requested-recipes.js';
import { bestOf, type Candidate, finish, tryRecipe, validationTruth } from './selection.js';
import { holdOut } from './study/hold-out.js';
import { trainingTruth } from './study/late-labels.js';
import { fraudsToLearnFrom, type Split } from './study/split.js';
import type { Study } from './study/study.js';

export const trainOptions = z.strictObject({
  ...recipeOptions.shape,
  flag: flagOption,
  checkCost: z.number().min(0).default(DEFAULT_CHECK_COST).describe('What it costs to check one transaction'),
  dailyCapacity: z.int().min(1).optional().describe('The most checks that can be made in a day'),
});

export type TrainOptions = z.output<typeof trainOptions> & RecipeOptions;

export interface Trained {
  readonly model: FraudModel;
  readonly candidates: readonly Candidate[];
  readonly chosen: Candidate;
  readonly flag: Flag;
  /** The rows that set the threshold, as scored by a model that had not learned their labels. */
  readonly evidence: Evidence;
}

const TOP_SHARE_WITHOUT_LABELS = 0.01;

/** The recipes that the options name, with --flag smallest-clusters:N as the method option that it stands for. */
export function namedRecipes(options: TrainOptions): Recipe[] | undefined {
  const flag = parseFlag(options.flag ?? '');
  if (flag?.kind !== 'smallest-clusters') return requestedRecipes(options);
  if (!options.method?.length)
    throw new InputError(
      '--flag smallest-clusters needs a method that forms clusters.',
      'Add --method kmeans or --method dbscan.',
    );
  return requestedRecipes({ ...options, set: { ...options.set, smallestClusters: flag.value } });
}

/** Whether any method will learn from labels, given this split. */
export function learnsFromLabels(options: TrainOptions, split: Split): boolean {
  return (
    namedRecipes(options)?.some(needsLabels) ??
    (!options.genuineOnly && options.segment === undefined && fraudsToLearnFrom(split) >= FEWEST_FRAUDS_TO_LEARN_FROM)
  );
}

/** Chooses a method on the validation rows, then calibrates it and sets its threshold there. It reads no test row. */
export async function trainModel(
  study: Study,
  options: TrainOptions,
  rules: readonly Rule[],
  context: Context,
): Promise<Trained> {
  const { transactions, split, material } = study;
  const { columns, roles } = transactions.schema;
  const hasBothClasses = validationTruth(study) !== undefined;
  // Checked before the fitting, so that a slip in a rule costs no wait.
  compileRules(rules, ruleFields({ columns, roles, history: material.plan }, hasBothClasses));

  const { candidates, chosen } = await chooseMethod(study, options, context);
  const { encoder, method } = await finish(chosen, study, context);
  for (const warning of method.warnings ?? []) context.warn(warning);

  const frauds = fraudsToLearnFrom(split);
  const trustsLabels = hasBothClasses && (needsLabels(chosen.recipe) || frauds >= FEWEST_FRAUDS_TO_LEARN_FROM);
  if (split.labels && !trustsLabels) warnOfFewFrauds(frauds, options, context);
  const flag = parseFlag(options.flag ?? '') ?? defaultFlag(trustsLabels, transactions.losses !== undefined);
  const labelled = hasBothClasses ? evidenceOf(chosen, study) : undefined;
  const isCalibrated = labelled && (trustsLabels || flag.kind === 'expected-cost');
  const unseen = isCalibrated ? ((await heldOutEvidence(chosen, study, context)) ?? labelled) : undefined;
  const calibration = unseen && fitCalibration(unseen.truth, unseen.scores);
  // A share is of all rows, and the labelled ones can stand for all only where no label is missing.
  const ranksAllRows = flag.kind.startsWith('top') && split.unlabelled.length > 0 && !needsLabels(chosen.recipe);
  const rows = split.trainWithoutLabels;
  const evidence =
    labelled && !ranksAllRows
      ? labelled
      : { rows, scores: await scoreRows({ encoder, method }, material, rows, context) };
  const openRows = split.kind === 'none' ? transactions.rows.length : split.test.length + split.unlabelled.length;
  const policy = fitPolicy({ ...options, flag, method, calibration, openRows }, evidence, transactions);
  warnOfTies(flag, evidence, policy.threshold, context);
  if (calibration) warnOfLateLabels(study, context);
  const reference = await measureReference({ encoder, method }, material, evidence.rows, context);
  const labelDelay = transactions.labelDelay;
  const model = {
    columns,
    roles,
    history: material.plan,
    encoder,
    method,
    calibration,
    policy,
    rules,
    labelDelay,
    reference,
  };
  return { model, candidates, chosen, flag, evidence };
}

async function chooseMethod(
  study: Study,
  options: TrainOptions,
  context: Context,
): Promise<Pick<Trained, 'candidates' | 'chosen'>> {
  const named = namedRecipes(options);
  const isSupervised = learnsFromLabels(options, study.split);
  const recipes = named ?? defaultRecipes(study, options, isSupervised, context);
  if (isSupervised) requireClassesToLearn(study.split, recipes);
  const canCompare = validationTruth(study) !== undefined || recipes.length === 1;
  if (!canCompare && named) {
    context.warn(`Methods can be compared only on labels, so ${recipes[0].method.kind}, the first, is used.`);
  }
  const candidates: Candidate[] = [];
  for (const recipe of canCompare ? recipes : recipes.slice(0, 1))
    candidates.push(await tryRecipe(recipe, study, context));
  return { candidates, chosen: named || !isSupervised ? bestOf(candidates) : chooseLabelled(candidates, study) };
}

function evidenceOf({ validationScores }: Candidate, { transactions, split }: Study): Required<Evidence> {
  return {
    rows: split.validation,
    scores: validationScores,
    truth: trainingTruth(transactions, split, split.validation),
  };
}

/** With no split, a method's scores on rows that it has learned would make it too sure, so a second fit holds some out. */
async function heldOutEvidence(
  { recipe }: Candidate,
  study: Study,
  context: Context,
): Promise<Required<Evidence> | undefined> {
  const { split, transactions, seed } = study;
  if (split.kind !== 'none' || !split.labels || !needsLabels(recipe)) return undefined;
  const held = { ...study, split: { ...split, ...holdOut(split.train, split.labels, transactions.times, seed) } };
  return validationTruth(held) && evidenceOf(await tryRecipe(recipe, held, context), held);
}

function warnOfFewFrauds(frauds: number, { method, flag }: TrainOptions, { warn }: Context): void {
  const instead = [!method?.length && 'a method that needs no labels is used', !flag && 'the top 1% is flagged'].filter(
    Boolean,
  );
  if (instead.length === 0) return;
  const tooFew = `${countOf(frauds, 'fraud')}, too few to learn from (${FEWEST_FRAUDS_TO_LEARN_FROM} are needed)`;
  warn(`The training rows hold ${tooFew}, so ${instead.join(' and ')}.`);
}

function defaultRecipes(study: Study, options: TrainOptions, isSupervised: boolean, { warn }: Context): Recipe[] {
  if (isSupervised) return labelledRecipes(study).map((recipe) => withChoices(recipe, options));
  const recipe = withChoices(LABEL_FREE_DEFAULT, options);
  if (!recipe.resample || !study.split.labels) return [recipe];
  warn('--resample is not applied: to a method that needs no labels, more frauds would make fraud look normal.');
  return [{ ...recipe, resample: undefined }];
}

function defaultFlag(trustsLabels: boolean, hasAmounts: boolean): Flag {
  if (!trustsLabels) return { kind: 'top-share', value: TOP_SHARE_WITHOUT_LABELS };
  return { kind: hasAmounts ? 'expected-cost' : 'cost' };
}
