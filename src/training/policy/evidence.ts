import type { Context } from '../../core/context.js';
import type { Truth } from '../../metrics/outcomes.js';
import { needsLabels } from '../recipe.js';
import { type Candidate, tryRecipe, validationTruth } from '../selection.js';
import { holdOut } from '../study/hold-out.js';
import { trainingTruth } from '../study/late-labels.js';
import type { Study } from '../study/study.js';

/** Rows to set a threshold on, none of them a test row unless there is no split. */
export interface Evidence {
  readonly rows: Int32Array;
  readonly scores: Float64Array;
  /** Present where every row is labelled and both classes occur. */
  readonly truth?: Truth;
}

/** The validation rows, as a candidate scored them. */
export function evidenceOf({ validationScores }: Candidate, { transactions, split }: Study): Required<Evidence> {
  return {
    rows: split.validation,
    scores: validationScores,
    truth: trainingTruth(transactions, split, split.validation),
  };
}

/** With no split, a method's scores on rows that it has learned would make it too sure, so a second fit holds some out. */
export async function heldOutEvidence(
  { recipe }: Candidate,
  study: Study,
  context: Context,
): Promise<Required<Evidence> | undefined> {
  const { split, transactions, seed } = study;
  if (split.kind !== 'none' || !split.labels || !needsLabels(recipe)) return undefined;
  const held = { ...study, split: { ...split, ...holdOut(split.train, split.labels, transactions.times, seed) } };
  return validationTruth(held) && evidenceOf(await tryRecipe(recipe, held, context), held);
}
