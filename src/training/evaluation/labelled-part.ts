import { evenlySpaced, extentAt, gather, keepWhere } from '../../core/arrays.js';
import { type Column, columnNamed } from '../../core/table.js';
import { formatShare, listed } from '../../core/wording.js';
import {
  categoryDistribution,
  type Distribution,
  drift,
  isShift,
  numberDistribution,
  valuesOf,
} from '../../metrics/drift.js';
import type { SplitDataset } from '../dataset/dataset.js';
import { countFrauds, countInInput, drawnOf, labelledRows, type Transactions } from '../dataset/transactions.js';

/** With more of the rows labelled than this, the others cannot move the figures far. */
const MOST_LABELLED_SHARE = 0.75;
/** No stream of payments holds this much fraud, so such labels went to rows that were already suspected. */
const HAND_PICKED_RATE = 0.3;
const ROWS_COMPARED = 4000;
const LEVELS_COMPARED = 20;

export const UNFAIR_LABELS =
  'The labelled rows are unlike the rest, so the figures and the threshold may not hold for the file. If a blank label means genuine, give --blank-labels genuine. Otherwise label a random sample too.';

/** Where labels cover only part of the rows, and no fair sample of them, a sentence that says so. */
export function labelledPartCaveat({ transactions, split }: SplitDataset): string | undefined {
  const { labels, times, losses } = transactions;
  if (!labels || split.unlabelled.length === 0) return undefined;
  const labelled = labelledRows(transactions);
  // The latest rows only await their labels, and one with no money at stake changes no saving.
  const lastJudged = times ? extentAt(times, split.test)[1] : Infinity;
  const others = keepWhere(split.unlabelled, (row) => !(times && times[row] > lastJudged) && losses?.[row] !== 0);
  const [own, rest] = [labelled, others].map((some) => countInInput(transactions, some));
  const share = own / (own + rest);
  if (share > MOST_LABELLED_SHARE) return undefined;
  const signs = signsOfPicking(transactions, labelled, others);
  if (signs.length === 0) return undefined;
  return `These figures hold for the labelled rows alone, and not for the file: only ${formatShare(share)} of the rows have a label, and ${signs.join(', and ')}.`;
}

/** What shows that the labelled rows were `picked` from among the `others`, and not drawn at random. */
export function signsOfPicking(transactions: Transactions, picked: Int32Array, others: Int32Array): string[] {
  const { table, schema, labels } = transactions;
  const labelled = drawnOf(picked, transactions);
  const [own, rest] = [labelled, others].map((some) => evenlySpaced(some, ROWS_COMPARED));
  const unlike = schema.roles.features.filter((name) => {
    const column = columnNamed(table, name);
    const { index, shares } = drift(distributionOf(column, own), valuesOf(column, rest));
    return isShift(index, shares.length, own.length, rest.length);
  });
  const fraudRate = countFrauds(labels ?? [], labelled) / labelled.length;
  return [
    ...(fraudRate >= HAND_PICKED_RATE ? [`${formatShare(fraudRate)} of them are frauds`] : []),
    ...(unlike.length > 0 ? [`they differ from the rest in ${listed(unlike)}`] : []),
  ];
}

function distributionOf(column: Column, rows: Int32Array): Distribution {
  if (column.kind !== 'text') return numberDistribution(column.name, gather(column.values, rows));
  const values = valuesOf(column, rows);
  // The first to occur are mostly the commonest.
  const levels = [...new Set(values)].filter((value) => typeof value === 'string').slice(0, LEVELS_COMPARED);
  return categoryDistribution(column.name, levels, values);
}
