import { evenlySpaced, gather, range } from '../core/arrays.js';
import { columnNamed, type Table } from '../core/table.js';
import { type Encoder, slotFinder } from '../features/encoder.js';
import { categoryDistribution, numberDistribution } from '../metrics/drift.js';
import type { FraudModel } from '../model/model.js';

/** Enough to put a decile's share within half a percentage point. */
const REFERENCE_ROWS = 4000;

/** How the score and each input column are spread over `rows`, for measuring drift later. */
export function measureReference(
  table: Table,
  encoder: Encoder,
  rows: Int32Array,
  scores: Float64Array,
): FraudModel['reference'] {
  const picked = evenlySpaced(range(rows.length), REFERENCE_ROWS);
  const sample = gather(rows, picked);
  const inputs = encoder.flatMap((encoding) => {
    if (encoding.kind === 'number' && encoding.history !== undefined) return [];
    const column = columnNamed(table, encoding.column);
    if (column.kind !== 'text')
      return column.kind === 'time' ? [] : numberDistribution(column.name, gather(column.values, sample));
    if (encoding.kind === 'number') return [];
    const slotOf = slotFinder(encoding);
    const texts = Array.from(sample, (row): string | undefined => column.levels[column.codes[row]]);
    return categoryDistribution(
      column.name,
      encoding.levels.slice(0, 20),
      texts.map((text) => encoding.levels[slotOf(text)] ?? text),
    );
  });
  const byName = new Map(inputs.map((input) => [input.name, input]));
  return { score: numberDistribution('score', gather(scores, picked)), inputs: [...byName.values()] };
}
