import type { Context } from '../core/context.js';
import { InputError } from '../core/errors.js';
import { requireClassesToLearn } from './cautions.js';
import { LABEL_FREE_DEFAULT } from './label-free-default.js';
import { chooseLabelled, FEWEST_FRAUDS_TO_LEARN_FROM, labelledRecipes } from './labelled-default.js';
import { parseFlag } from './policy/flag.js';
import { needsLabels, type Recipe } from './recipe.js';
import { requestedRecipes, withChoices } from './requested-recipes.js';
import { bestOf, type Candidate, tryRecipe, validationTruth } from './selection.js';
import { fraudsToLearnFrom, type Split } from './study/split.js';
import type { Study } from './study/study.js';
import type { TrainOptions } from './train-options.js';

/** The recipes that the options name, with --flag smallest-clusters:N as the method option that it stands for. */
export function namedRecipes(options: TrainOptions): Recipe[] | undefined {
  const flag = parseFlag(options.flag ?? '');
  if (flag?.kind !== 'smallest-clusters') return requestedRecipes(options);
  if (!options.method?.length) {
    throw new InputError(
      '--flag smallest-clusters needs a method that forms clusters.',
      'Add --method kmeans or --method dbscan.',
    );
  }
  return requestedRecipes({ ...options, set: { ...options.set, smallestClusters: flag.value } });
}

/** Whether any method will learn from labels, given this split. */
export function learnsFromLabels(options: TrainOptions, split: Split): boolean {
  return (
    namedRecipes(options)?.some(needsLabels) ??
    (!options.genuineOnly && options.segment === undefined && fraudsToLearnFrom(split) >= FEWEST_FRAUDS_TO_LEARN_FROM)
  );
}

/** Fits each recipe that is named, or else each of ours, and picks one on the validation rows. */
export async function chooseMethod(
  study: Study,
  options: TrainOptions,
  context: Context,
): Promise<{ candidates: Candidate[]; chosen: Candidate }> {
  const named = namedRecipes(options);
  const isSupervised = learnsFromLabels(options, study.split);
  const recipes = named ?? defaultRecipes(study, options, isSupervised, context);
  if (isSupervised) requireClassesToLearn(study.split, recipes);
  const canCompare = validationTruth(study) !== undefined || recipes.length === 1;
  if (!canCompare && named) {
    context.warn(`Methods can be compared only on labels, so ${recipes[0].method.kind}, the first, is used.`);
  }
  const candidates: Candidate[] = [];
  for (const recipe of canCompare ? recipes : recipes.slice(0, 1)) {
    candidates.push(await tryRecipe(recipe, study, context));
  }
  return { candidates, chosen: named || !isSupervised ? bestOf(candidates) : chooseLabelled(candidates, study) };
}

function defaultRecipes(study: Study, options: TrainOptions, isSupervised: boolean, { warn }: Context): Recipe[] {
  if (isSupervised) return labelledRecipes(study).map((recipe) => withChoices(recipe, options));
  const recipe = withChoices(LABEL_FREE_DEFAULT, options);
  if (!recipe.resample || !study.split.labels) return [recipe];
  warn('--resample is not applied: to a method that needs no labels, more frauds would make fraud look normal.');
  return [{ ...recipe, resample: undefined }];
}
