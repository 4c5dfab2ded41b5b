import { gather, keepWithin } from '../../core/arrays.js';
import { stratifiedSplit, timeCut } from '../folds.js';
import { countFrauds } from './transactions.js';

export const TEST_SHARE = 0.2;

const VALIDATION_SHARE = 0.25;

/** Past this many frauds a validation period tells little more, and its rows are better spent on training. */
const ENOUGH_VALIDATION_FRAUDS = 1000;

/** Takes validation rows out of a training period: its latest, unless that leaves either side short of frauds. */
export function holdOut(
  rows: Int32Array,
  labels: Float64Array,
  times: Float64Array | undefined,
  seed: number,
  groups?: Int32Array,
): { train: Int32Array; validation: Int32Array } {
  const frauds = countFrauds(labels, rows);
  const share = Math.min(VALIDATION_SHARE, Math.max(0.05, ENOUGH_VALIDATION_FRAUDS / frauds));
  if (times) {
    const cut = timeCut(gather(times, rows), share);
    const validation = keepWithin(rows, times, cut);
    const held = countFrauds(labels, validation);
    if (held > 0 && held < validation.length && held >= (frauds * share) / 2 && held <= frauds / 2) {
      return { train: keepWithin(rows, times, -Infinity, cut), validation };
    }
  }
  const drawing = { testShare: share, seed: seed + 1, groups: groups && gather(groups, rows) };
  const { train, test } = stratifiedSplit(gather(labels, rows), drawing);
  const validation = gather(rows, test);
  // The frauds of a payer or two cannot be shared out whole, and a threshold needs some.
  if (groups && countFrauds(labels, validation) === 0) return holdOut(rows, labels, undefined, seed);
  return { train: gather(rows, train), validation };
}
