import * as z from 'zod';
import { keepWhere, merged } from '../../core/arrays.js';
import type { Context } from '../../core/context.js';
import { InputError } from '../../core/errors.js';
import { listOption } from '../../core/options.js';
import { breathe } from '../../core/run.js';
import { columnNamed } from '../../core/table.js';
import { asArgument } from '../../core/wording.js';
import { genuineWeightFor } from '../../metrics/outcomes.js';
import type { SplitFeatures } from '../selection.js';
import { columnsThatNamePayers } from './attributes.js';
import { behaviourFeatureSet } from './behaviour-features.js';
import { buildFeatureSet, type FeatureSet, type FeatureSetOptions, featureOptions } from './feature-set.js';
import { maturedRows } from './late-labels.js';
import { auditColumns, type ColumnStrength, columnsLearnedFrom, leakText } from './leak-audit.js';
import { columnsOfMonths } from './months.js';
import { fraudsToLearnFrom, learnableRows, type Split } from './split.js';
import { splitOptions } from './split-options.js';
import { splitRows } from './split-rows.js';
import { drawnOf, type Transactions } from './transactions.js';

export const datasetOptions = z.strictObject({
  ...splitOptions.shape,
  ...featureOptions.shape,
  keep: listOption
    .optional()
    .describe('Columns to learn from although they seem to give the label away, or only to name a payer or a month'),
});

export interface DatasetOptions extends z.output<typeof datasetOptions>, FeatureSetOptions {
  /** Whether the choice of a method without labels is ours, so that it may be `behaviour`. */
  readonly mayJudgeBehaviour?: boolean;
}

/** Transactions made ready to learn from: split, cleared of leaks, and with their history. */
export interface SplitDataset extends SplitFeatures {
  /** Its roles no longer list the columns that leak. */
  readonly transactions: Transactions;
  readonly strengths: readonly ColumnStrength[];
  /** Whether any method is to learn from its labels. */
  readonly isSupervised: boolean;
}

/**
 * `usesLabels` says, once the split is known, whether any method will learn from labels. `earlier` is a feature set of the
 * same transactions, whose history is used again if it fits.
 */
export async function prepareDataset(
  given: Transactions,
  options: DatasetOptions,
  usesLabels: (split: Split) => boolean,
  context: Context,
  earlier?: FeatureSet,
): Promise<SplitDataset> {
  await breathe(context);
  const split = withoutSurplus(splitRows(given, options, options.seed, context), given);
  for (const column of options.keep ?? []) columnNamed(given.table, column);
  const audited = columnsLearnedFrom(given.schema.roles);
  const matured = drawnOf(maturedRows(given, split, learnableRows(split)), given);
  const strengths = split.labels ? await auditColumns(given, audited, split.labels, matured, context) : [];
  const supervised = usesLabels(split) ? split : undefined;
  const transactions = withoutMemorable(withoutLeaks(given, strengths, options, context), supervised, options);
  await breathe(context);
  const judgesBehaviour = options.mayJudgeBehaviour && !supervised;
  const featureSet =
    (judgesBehaviour && (await behaviourFeatureSet(transactions, options, split, context, earlier))) ||
    (await buildFeatureSet(transactions, options, supervised, context, earlier));
  if (options.windows && !featureSet.plan?.features.length) {
    context.warn('--windows is not applied, since no feature is made from the past of an entity.');
  }
  const weights = {
    genuineWeight: genuineWeightIn(split, given),
    drawWeight: given.drawWeight,
  };
  return {
    transactions,
    split,
    featureSet,
    strengths,
    isSupervised: supervised !== undefined,
    ...weights,
    seed: options.seed,
  };
}

/** Frauds that were added to a sample may be learned from only as frauds: not without labels, nor before they are known. */
function withoutSurplus(split: Split, transactions: Transactions): Split {
  const { isDrawn, verdicts } = transactions;
  if (!isDrawn || verdicts) return split;
  const fair = (rows: Int32Array) => keepWhere(rows, (row) => isDrawn[row] === 1 || split.labels?.[row] === 1);
  const trainWithoutLabels = drawnOf(split.trainWithoutLabels, transactions);
  return { ...split, train: fair(split.train), validation: fair(split.validation), trainWithoutLabels };
}

function genuineWeightIn(split: Split, { trueFraudRate, genuineWeight }: Transactions): number {
  if (trueFraudRate === undefined) return genuineWeight;
  const frauds = fraudsToLearnFrom(split);
  return genuineWeightFor(trueFraudRate, frauds, learnableRows(split).length - frauds);
}

function withoutLeaks(
  transactions: Transactions,
  strengths: readonly ColumnStrength[],
  options: DatasetOptions,
  { warn }: Context,
): Transactions {
  const { roles } = transactions.schema;
  // The amount is known when a payment is made, so it cannot be a trace of the verdict.
  const named = [options.features, options.entity, options.keep, roles.amount];
  const wanted = named.flat().map((column) => column?.toLowerCase());
  const dropped: string[] = [];
  for (const strength of strengths.filter(({ leaks }) => leaks)) {
    const { column } = strength;
    const finding = leakText(strength, 'the training rows');
    if (wanted.includes(column.toLowerCase())) warn(`${finding}. Check that it is known when a payment is made.`);
    else {
      warn(
        `${finding}, so it is left out. If it is known when a payment is made, bring it back with --keep ${asArgument(column)}.`,
      );
      dropped.push(column);
    }
  }
  if (dropped.length > 0 && roles.features.every((column) => dropped.includes(column))) {
    throw new InputError(
      `Every column to learn from gives the label away: ${dropped.join(', ')}.`,
      `If they are known when a payment is made, add --keep ${asArgument(dropped.join())}.`,
    );
  }
  return leavingOut(transactions, dropped, 'gives the label away');
}

/** Leaves out the columns by which a method would only memorise who or when its training frauds were. */
function withoutMemorable(
  transactions: Transactions,
  supervised: Split | undefined,
  options: DatasetOptions,
): Transactions {
  if (!supervised?.labels || options.features) return transactions;
  const kept = options.keep?.map((column) => column.toLowerCase());
  const unwanted = (columns: string[]) => columns.filter((column) => !kept?.includes(column.toLowerCase()));
  const rows = learnableRows(supervised);
  const naming = unwanted(columnsThatNamePayers(transactions, supervised.labels, rows));
  const rest = leavingOut(transactions, naming, 'it only tells one payer from another');
  const months = supervised.kind === 'time' ? unwanted(columnsOfMonths(rest, rows)) : [];
  const isAll = months.length === rest.schema.roles.features.length;
  return isAll ? rest : leavingOut(rest, months, 'in under four years, a month is absolute time');
}

function leavingOut(transactions: Transactions, dropped: readonly string[], reason: string): Transactions {
  const { roles } = transactions.schema;
  const isKept = (column: string): boolean => !dropped.includes(column);
  const leftOut = [...roles.leftOut, ...dropped.map((column) => ({ column, reason }))];
  const cleared = {
    ...roles,
    features: roles.features.filter(isKept),
    entities: roles.entities.filter(isKept),
    otherTimes: roles.otherTimes.filter(isKept),
    leftOut,
  };
  return { ...transactions, schema: { ...transactions.schema, roles: cleared } };
}

/** The rows that may be flagged: never one whose label the model learned from, unless there is no split. */
export function openRows({ split, transactions }: SplitDataset): Int32Array {
  const { rows, verdicts } = transactions;
  if (verdicts) return keepWhere(rows, (row) => Number.isNaN(verdicts[row]));
  return split.kind === 'none' ? rows : merged(split.test, split.unlabelled);
}
