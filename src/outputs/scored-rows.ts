import type { Alert } from '../model/alerts.js';
import type { FraudModel } from '../model/model.js';
import { csvLine } from '../table/write.js';

export const SCORES_HEADER = 'row,part,score,alert\n';

/** Lines of scores.csv. `firstRow` is how many rows of the input come before these. */
export function* scoreLines(
  scores: Float64Array,
  isAlert: Uint8Array,
  partOf: (at: number) => string,
  firstRow = 0,
): Generator<string> {
  const linesAtOnce = 4096;
  for (let from = 0; from < scores.length; from += linesAtOnce) {
    // JSON prints the same shortest exact digits as String does, and twice as fast.
    const printed = JSON.stringify(Array.from(scores.subarray(from, from + linesAtOnce)))
      .slice(1, -1)
      .split(',');
    yield printed
      .map((score, at) => `${firstRow + from + at + 1},${partOf(from + at)},${score},${isAlert[from + at]}\n`)
      .join('');
  }
}

type Added = readonly [name: string, cell: (alert: Alert) => string | number];

function addedColumns({ calibration, rules }: FraudModel): Added[] {
  return [
    ['score', (alert) => alert.score],
    ['reasons', (alert) => alert.reasons.map(({ text }) => text).join('; ')],
    ...(calibration ? [['probability', (alert) => alert.probability ?? ''] as Added] : []),
    ...(rules.length > 0 ? [['action', (alert) => alert.action] as Added] : []),
  ];
}

/** The header of alerts.csv: the input's columns, then ours, renamed where the input has the same name. */
export function alertsHeader(model: FraudModel, inputNames: readonly string[]): string {
  const taken = inputNames.map((name) => name.toLowerCase());
  return csvLine([
    ...inputNames,
    ...addedColumns(model).map(([name]) => (taken.includes(name) ? `fraudlens_${name}` : name)),
  ]);
}

/** Lines of alerts.csv. `cells` holds each alert's row as the input spells it. */
export function* alertLines(
  model: FraudModel,
  alerts: readonly Alert[],
  cells: readonly (readonly string[])[],
): Generator<string> {
  const added = addedColumns(model);
  const linesAtOnce = 512;
  for (let from = 0; from < alerts.length; from += linesAtOnce) {
    const some = alerts.slice(from, from + linesAtOnce);
    yield some.map((alert, at) => csvLine([...cells[from + at], ...added.map(([, cell]) => cell(alert))])).join('');
  }
}
