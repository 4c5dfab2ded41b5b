import type { Run } from '../core/run.js';
import type { ColumnType } from '../core/schema.js';
import { isSecret } from '../core/sensitive-columns.js';
import type { Column } from '../core/table.js';
import { furtherActions, hasSeveralActions } from '../decisions/choice.js';
import { reasonsText } from '../decisions/reasons.js';
import { type Alert, isAlert } from '../engine/decide.js';
import { columnsOfPlan } from '../features/history/plan.js';
import { definitionOf, givenColumns } from '../model/computed.js';
import type { FraudModel } from '../model/model.js';
import { exportedName } from '../table/added/reading.js';
import { csvLine, linesOf } from '../table/lines.js';
import { hasColumn, type Source } from '../table/source.js';
import { PARTS } from '../workflows/detect/detection.js';
import { outputMasker } from './masking.js';
import { ownName } from './own-name.js';

export const SCORE_FILES = ['alerts.csv', 'waived.csv', 'cases.csv', 'scores.csv'];
export const SCORES_HEADER = 'row,part,score,alert\n';

const ROWS_AT_ONCE = 2 ** 16;

/** Neighbouring rows of the input. `firstRow` is how many come before them. */
interface Outcomes {
  readonly scores: Float64Array;
  readonly isAlert: Uint8Array;
  /** Places in `PARTS`. */
  readonly parts?: Uint8Array;
  readonly firstRow?: number;
}

/** Lines of scores.csv. */
export async function* scoreLines(
  { scores, isAlert, parts, firstRow = 0 }: Outcomes,
  run?: Run,
): AsyncIterable<Uint8Array> {
  for (let from = 0; from < scores.length; from += ROWS_AT_ONCE) {
    const rows = Math.min(ROWS_AT_ONCE, scores.length - from);
    const numbers = new Float64Array(rows);
    for (let row = 0; row < rows; row++) numbers[row] = firstRow + from + row + 1;
    const codes = parts ? new Int32Array(parts.subarray(from, from + rows)) : new Int32Array(rows);
    const columns: Column[] = [
      { kind: 'number', name: 'row', values: numbers },
      { kind: 'text', name: 'part', codes, levels: parts ? PARTS : ['all'] },
      { kind: 'number', name: 'score', values: scores.subarray(from, from + rows) },
      { kind: 'number', name: 'alert', values: new Float64Array(isAlert.subarray(from, from + rows)) },
    ];
    yield* linesOf({ rows, columns }, columns, 'csv', run);
  }
}

type Added = readonly [name: string, cell: (alert: Alert) => string | number];

/** waived.csv holds the payments that were due an alert and were allowed. */
export type AlertFile = 'alerts.csv' | 'waived.csv';

function addedColumns(model: FraudModel, file: AlertFile): Added[] {
  const { calibration, policy } = model;
  const isWaived = file === 'waived.csv';
  const mayOverflow = policy.dailyCapacity && (isWaived || furtherActions(policy).length > 0);
  return [
    ['score', (alert) => alert.score],
    ['reasons', (alert) => reasonsText(alert.reasons)],
    ...(calibration ? [['probability', (alert) => alert.probability ?? ''] as Added] : []),
    ...(mayOverflow ? [['overflow', (alert) => Number(alert.overflow ?? 0)] as Added] : []),
    ...(isWaived && policy.letThrough ? [['let_through', (alert) => alert.letThrough ?? ''] as Added] : []),
    ...(hasSeveralActions(model) ? [['action', (alert) => alert.action] as Added] : []),
    ['row', (alert) => alert.row],
  ];
}

/** The joined and derived columns that reasons can cite, and that the input does not hold itself. */
function citedColumns({ columns, encoder, history, roles, rules }: FraudModel, source: Source): ColumnType[] {
  const read = [roles.amount, ...encoder.map(({ column }) => column), ...(history ? columnsOfPlan(history) : [])];
  const isCited = (name: string): boolean => read.includes(name) || rules.some(({ when }) => when.includes(name));
  const isHeld = (type: ColumnType): boolean => hasColumn(source, exportedName(source, type) ?? type.name);
  const holdsSecret = (type: ColumnType): boolean => givenColumns([type]).some(({ name }) => isSecret(name, roles));
  return columns.filter(
    (type) => (type.joined || definitionOf(type)) && isCited(type.name) && !isHeld(type) && !holdsSecret(type),
  );
}

/** What an alert's line shows of its payment: the names, and a function that fetches the cells under them. */
export function alertCells(model: FraudModel, source: Source) {
  const cited = citedColumns(model, source);
  return {
    names: [...source.names, ...cited.map(({ name }) => name)],
    cellsOf(alerts: readonly Alert[], run?: Run): Promise<string[][]> {
      const rows = alerts.map(({ row }) => row - 1);
      return source.cells(rows, run, cited);
    },
  };
}

/** The header: the input's columns, then ours, renamed where the input has the same name. */
export function alertsHeader(model: FraudModel, file: AlertFile, inputNames: readonly string[]): string {
  return csvLine([...inputNames, ...addedColumns(model, file).map(([name]) => ownName(name, inputNames))]);
}

const fileOf = (alert: Alert): AlertFile => (isAlert(alert) ? 'alerts.csv' : 'waived.csv');

/** Each alert's line in its file. `cells` holds each alert's row as the input spells it, under the input's `names`. */
export function alertLines(
  model: FraudModel,
  alerts: readonly Alert[],
  cells: readonly (readonly string[])[],
  names: readonly string[],
  showCards = false,
): string[] {
  const maskers = names.map((name) => outputMasker(name, model, showCards));
  const added = { 'alerts.csv': addedColumns(model, 'alerts.csv'), 'waived.csv': addedColumns(model, 'waived.csv') };
  return alerts.map((alert, at) =>
    csvLine([
      ...cells[at].map((cell, col) => maskers[col](cell)),
      ...added[fileOf(alert)].map(([, cell]) => cell(alert)),
    ]),
  );
}
