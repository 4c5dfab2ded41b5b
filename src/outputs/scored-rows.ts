import { reasonsText } from '../decisions/reasons.js';
import type { Alert } from '../model/alerts.js';
import type { FraudModel } from '../model/model.js';
import { csvLine } from '../table/write.js';

export const SCORES_HEADER = 'row,part,score,alert\n';

const LINES_AT_ONCE = 16_384;
/** A row number, a part, a flag and their commas. */
const MOST_BYTES_BESIDE_SCORE = 32;
const [COMMA, NEWLINE, ZERO] = Buffer.from(',\n0');

/**
 * Lines of scores.csv. `firstRow` is how many rows of the input come before these. They are put together as bytes,
 * since a string for every cell of millions of rows would take longer than scoring them.
 */
export function* scoreLines(
  scores: Float64Array,
  isAlert: Uint8Array,
  partOf: (at: number) => string,
  firstRow = 0,
): Generator<Uint8Array> {
  for (let from = 0; from < scores.length; from += LINES_AT_ONCE) {
    const some = Array.from(scores.subarray(from, from + LINES_AT_ONCE));
    // JSON prints the same shortest exact digits as String does, and twice as fast.
    const printed = Buffer.from(`${JSON.stringify(some).slice(1, -1)},`, 'latin1');
    const lines = Buffer.allocUnsafe(printed.length + some.length * MOST_BYTES_BESIDE_SCORE);
    let end = 0;
    for (let row = from, read = 0; read < printed.length; row++) {
      end = writeWhole(lines, end, firstRow + row + 1);
      lines[end++] = COMMA;
      const part = partOf(row);
      for (let letter = 0; letter < part.length; letter++) lines[end++] = part.charCodeAt(letter);
      lines[end++] = COMMA;
      do lines[end++] = printed[read];
      while (printed[read++] !== COMMA);
      lines[end++] = ZERO + isAlert[row];
      lines[end++] = NEWLINE;
    }
    yield lines.subarray(0, end);
  }
}

/** Returns where the digits end. */
function writeWhole(bytes: Uint8Array, start: number, whole: number): number {
  let end = start + 1;
  for (let power = 10; power <= whole; power *= 10) end++;
  for (let at = end - 1, left = whole; at >= start; at--) {
    const tens = Math.floor(left / 10);
    bytes[at] = ZERO + left - 10 * tens;
    left = tens;
  }
  return end;
}

type Added = readonly [name: string, cell: (alert: Alert) => string | number];

function addedColumns({ calibration, rules }: FraudModel): Added[] {
  return [
    ['score', (alert) => alert.score],
    ['reasons', (alert) => reasonsText(alert.reasons)],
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
