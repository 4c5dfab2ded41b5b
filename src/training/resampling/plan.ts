import { indexesWhere } from '../../core/arrays.js';
import { InputError } from '../../core/errors.js';
import type { Matrix } from '../../core/matrix.js';
import { Random } from '../../core/random.js';
import type { Run } from '../../core/run.js';
import { countOf } from '../../core/wording.js';
import type { ResampleOptions } from './options.js';
import { wantedSize } from './size.js';
import { drawOffspring, type Offspring } from './smote.js';
import { undersample } from './undersample.js';

/** What a plan needs to know of the rows, be they a matrix or a table. */
export interface Resamplable {
  /** 1 or 0. Rows with any other value are kept as they are. */
  readonly labels: ArrayLike<number>;
  readonly strata?: ArrayLike<number>;
  /** The columns by which SMOTE compares some rows. */
  describe(rows: Int32Array): { x: Matrix; isCategory: readonly boolean[] };
}

/** Which rows go and which come, before any value is copied. */
export interface ResamplingPlan {
  /** The rows that stay, ascending. Absent where all do. */
  readonly kept?: Int32Array;
  /** The smaller class's label and rows. */
  readonly label: number;
  readonly parents: Int32Array;
  /** For each added row, a place in `parents`. */
  readonly origins: Int32Array;
  /** Present where added rows are blends, and not copies. */
  readonly blend?: Offspring & { readonly k: number; readonly x: Matrix; readonly isCategory: readonly boolean[] };
  readonly warnings: string[];
}

const MOST_ROWS_ADDED = 100_000_000;

export async function planResampling(rows: Resamplable, options: ResampleOptions, run: Run): Promise<ResamplingPlan> {
  const { labels } = rows;
  const { kind } = options;
  const counts = countLabels(labels);
  const label = Number(counts[1] <= counts[0]);
  const parents = rowsLabelled(labels, label, counts[label]);
  const [smaller, larger] = [counts[label], counts[1 - label]];
  const size = wantedSize(options, smaller, larger);
  const random = new Random(options.seed);
  const unchanged = { label, parents, origins: new Int32Array(), warnings: [] };
  const noun = (kind === 'under' ? 1 - label : label) ? 'fraud' : 'genuine row';
  const had = kind === 'under' ? larger : smaller;
  if (kind === 'under' ? size >= had : size <= had) {
    const warnings =
      size === had ? [] : [`Nothing was resampled: "${kind}" cannot take ${countOf(had, noun)} to ${size}.`];
    return { ...unchanged, warnings };
  }
  if (kind === 'under') {
    const isDrawn = new Uint8Array(labels.length);
    for (const row of undersample(rowsLabelled(labels, 1 - label, larger), size, random, rows.strata)) isDrawn[row] = 1;
    return {
      ...unchanged,
      kept: indexesWhere(labels.length, (row) => isDrawn[row] === 1 || labels[row] !== 1 - label),
    };
  }

  const count = size - smaller;
  if (count > MOST_ROWS_ADDED) {
    throw new InputError(
      `Resampling would add ${countOf(count, 'row')}, and the limit is ${MOST_ROWS_ADDED}.`,
      'Lower the ratio or count.',
    );
  }
  const k = Math.min(options.k, smaller - 1);
  if (kind === 'over' || k === 0) {
    const warnings = kind === 'over' ? [] : [`SMOTE has one ${noun} and so no neighbour, and repeated it.`];
    return { ...unchanged, origins: new Int32Array(count).map(() => random.below(smaller)), warnings };
  }
  const described = rows.describe(parents);
  const infinite = described.x.values.findIndex((value) => Math.abs(value) === Infinity);
  if (infinite >= 0) {
    const row = parents[Math.floor(infinite / described.x.cols)];
    throw new InputError(
      `SMOTE cannot blend the infinite value in row ${row} (counted from 0).`,
      'Replace it with a finite number.',
    );
  }
  const offspring = await drawOffspring(described.x, described.isCategory, { count, k }, random, run);
  const warnings =
    k < options.k ? [`SMOTE lowered k from ${options.k} to ${k}, as it has only ${countOf(smaller, noun)}.`] : [];
  return { label, parents, origins: offspring.origins, blend: { ...offspring, ...described, k }, warnings };
}

/** How many rows are genuine, and how many are frauds. */
export function countLabels(labels: ArrayLike<number>): [number, number] {
  let genuine = 0;
  let frauds = 0;
  for (let row = 0; row < labels.length; row++) {
    if (labels[row] === 0) genuine++;
    else if (labels[row] === 1) frauds++;
  }
  return [genuine, frauds];
}

function rowsLabelled(labels: ArrayLike<number>, label: number, count: number): Int32Array {
  const rows = new Int32Array(count);
  for (let row = 0, found = 0; found < count; row++) if (labels[row] === label) rows[found++] = row;
  return rows;
}
