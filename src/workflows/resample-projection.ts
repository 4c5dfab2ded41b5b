import { evenlySpaced, keepWhere, merged, range } from '../core/arrays.js';
import type { Run } from '../core/run.js';
import type { Table } from '../core/table.js';
import { tableEncoder } from '../features/encode.js';
import { fitEncoder } from '../features/fit-encoder.js';
import { pca } from '../methods/pca/pca.js';
import type { Transactions } from '../training/study/transactions.js';

export type Point = readonly [x: number, y: number];

/** Samples of the rows before and after resampling, on the input's first two principal axes. */
export interface ResamplingProjection {
  readonly explainedRatio: readonly number[];
  readonly before: { readonly genuine: readonly Point[]; readonly frauds: readonly Point[] };
  /** `genuine` and `frauds` are input rows that were kept. */
  readonly after: {
    readonly genuine: readonly Point[];
    readonly frauds: readonly Point[];
    readonly added: readonly Point[];
  };
}

export const MOST_POINTS = 2000;

/** `kept` are rows of the table, and `added` is a sample of the new ones. */
export async function projectResampling(
  { table, schema, rows, labels }: Transactions,
  kept: Int32Array,
  added: Table,
  run: Run,
): Promise<ResamplingProjection | undefined> {
  const { features, amount } = schema.roles;
  if (features.length === 0) return undefined;
  const sampleOf = (some: Int32Array) =>
    [0, 1].map((label) =>
      evenlySpaced(
        keepWhere(some, (row) => labels?.[row] === label),
        MOST_POINTS,
      ),
    );
  const before = sampleOf(rows);
  const shown = merged(before[0], before[1]);
  const inputs = features.map((column) => ({ column, skewed: column === amount }));
  const encoder = await fitEncoder({ table }, inputs, shown, { scale: 'standard', rawColumns: false }, run);
  const encode = tableEncoder(encoder, { table });
  const x = encode(shown);
  if (x.cols === 0) return undefined;
  const { components, mean, explainedRatio } = await pca(x, { components: Math.min(2, x.cols), signal: run.signal });
  const project = ({ values, rows: count, cols }: typeof x): Point[] =>
    Array.from({ length: count }, (_, row) => {
      const along = (axis: number): number =>
        mean.reduce(
          (total, centre, col) =>
            total + (values[row * cols + col] - centre) * (components.values[axis * cols + col] ?? 0),
          0,
        );
      return [Number(along(0).toFixed(3)), Number(along(1).toFixed(3))];
    });
  const classes = ([genuine, frauds]: Int32Array[]) => ({
    genuine: project(encode(genuine)),
    frauds: project(encode(frauds)),
  });
  return {
    explainedRatio: [explainedRatio[0], explainedRatio[1] ?? 0],
    before: classes(before),
    after: {
      ...classes(kept === rows ? before : sampleOf(kept)),
      added: project(tableEncoder(encoder, { table: added })(range(added.rows))),
    },
  };
}
