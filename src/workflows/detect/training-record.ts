import { distinct, extent, extentAt, keepWithin } from '../../core/arrays.js';
import { maskCardNumbers } from '../../core/card-numbers.js';
import { hashKey } from '../../features/history/layout.js';
import type { TrainingRecord } from '../../model/model.js';
import type { SplitDataset } from '../../training/dataset/dataset.js';
import type { FeatureSetOptions } from '../../training/dataset/feature-set.js';
import { wantsHistory } from '../../training/dataset/feature-set.js';
import { fraudsToLearnFrom } from '../../training/dataset/split.js';
import type { Transactions } from '../../training/dataset/transactions.js';

/** The options that say how to learn, and so hold for later rows too. The others describe one file, or the policy. */
export const LASTING_SETTINGS = {
  method: true,
  set: true,
  resample: true,
  classWeight: true,
  genuineOnly: true,
  segment: true,
  scale: true,
  windows: true,
  features: true,
  keep: true,
  flag: true,
  where: true,
  sample: true,
  seed: true,
} as const;

/** What a model keeps of how it was made, so that it can be made again, and judged on rows that it has not seen. */
export function trainingRecord(
  { transactions, split }: SplitDataset,
  options: FeatureSetOptions & Readonly<Record<string, unknown>>,
  isCheckCostStated: boolean,
): TrainingRecord {
  const given = Object.keys(LASTING_SETTINGS).filter((name) => options[name] !== undefined);
  const kept = (value: unknown) => (typeof value === 'string' ? maskCardNumbers(value) : value);
  const record = {
    settings: {
      ...Object.fromEntries(given.map((name) => [name, kept(options[name])])),
      history: wantsHistory(options),
    },
    frauds: fraudsToLearnFrom(split),
    isCheckCostStated,
  };
  const { times } = transactions;
  if (!times) return record;
  const learned = [split.train, split.validation, split.trainWithoutLabels];
  const [from, until] = extent(learned.flatMap((rows) => extentAt(times, rows)).filter(Number.isFinite));
  const [last] = distinct(learned.flatMap((rows) => keepWithin(rows, times, until)[0] ?? []));
  return last === undefined
    ? record
    : { ...record, period: { from, until, lastRow: fingerprintOf(transactions, last) } };
}

/** Whether some transactions hold the last row that a model learned from, and so very likely those before it. */
export function holdsLastRow(transactions: Transactions, { until, lastRow }: NonNullable<TrainingRecord['period']>) {
  return (
    transactions.times?.some((time, row) => time === until && fingerprintOf(transactions, row) === lastRow) ?? false
  );
}

function fingerprintOf({ times, losses }: Transactions, row: number): number {
  return hashKey(`${times?.[row]} ${losses?.[row]}`);
}
