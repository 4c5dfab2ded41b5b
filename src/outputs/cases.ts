import { writeFile } from 'node:fs/promises';
import { type BatchCase, findCases, type LinkedAlert } from '../cases/batch.js';
import { type LinkColumn, linkColumns } from '../cases/links.js';
import { canonicalText } from '../core/canonical-text.js';
import { matchKey } from '../core/match-key.js';
import type { Run } from '../core/run.js';
import { type Alert, isAlert } from '../engine/decide.js';
import type { FraudModel } from '../model/model.js';
import { findRows, type RowFinder } from '../table/find-rows.js';
import { csvLine } from '../table/lines.js';
import { columnFinder } from '../table/names.js';
import { hasColumn, type Source } from '../table/source.js';
import { outputMasker } from './masking.js';
import { PRIVATE } from './output.js';
import { ownName } from './own-name.js';

/** Cases are found in memory, among this many of the most urgent alerts. */
const MOST_ALERTS = 200_000;

/** An alert with its part of a line of cases.csv. It is plain data, since a worker may have made it. */
export interface CaseMember extends LinkedAlert, Pick<Alert, 'row'> {
  readonly line: string;
}

export type FoundCase = BatchCase<CaseMember>;

const mostUrgentFirst = (a: CaseMember, b: CaseMember): number => b.urgency - a.urgency || a.row - b.row;

function linksIn(model: FraudModel, source: Source): LinkColumn[] {
  return linkColumns({ roles: model.roles, columns: model.columns.filter(({ name }) => hasColumn(source, name)) });
}

function shownColumns(model: FraudModel, source: Source): string[] {
  const { id, time, amount } = model.roles;
  const names = [id, time, ...linksIn(model, source).map(({ name }) => name), amount];
  return [...new Set(names.filter((name): name is string => hasColumn(source, name)))];
}

/** `cells` holds each alert's row as the input spells it. Those that were allowed after all are left out. */
export function caseMembers(
  model: FraudModel,
  source: Source,
  alerts: readonly Alert[],
  cells: readonly (readonly string[])[],
  showCards?: boolean,
): CaseMember[] {
  const placeOf = columnFinder(source.names, '');
  const linked = linksIn(model, source).map(({ name }) => placeOf(name));
  const shown = shownColumns(model, source).map((name) => ({
    place: placeOf(name),
    mask: outputMasker(name, model, showCards),
  }));
  return alerts.flatMap((alert, at) => {
    if (!isAlert(alert) || linked.length === 0) return [];
    const { row, urgency, score } = alert;
    const keys = linked.map((place) => matchKey(canonicalText(cells[at][place].trim())));
    return {
      row,
      urgency,
      keys,
      line: csvLine([...shown.map(({ place, mask }) => mask(cells[at][place])), score, row]),
    };
  });
}

/** Gathers the alerts of an input of any size in bounded memory. */
export function keepMostUrgent(kept: CaseMember[], more: readonly CaseMember[]): void {
  for (const member of more) kept.push(member);
  if (kept.length > 1.25 * MOST_ALERTS) kept.sort(mostUrgentFirst).splice(MOST_ALERTS);
}

/** Writes cases.csv, a line for each alert, unless the input has nothing to link by. */
export async function writeCases(
  path: string,
  model: FraudModel,
  source: Source,
  members: readonly CaseMember[],
  { signal }: Run = {},
  chunks: RowFinder = (search) => findRows(source, search, { signal }),
): Promise<FoundCase[]> {
  const columns = linksIn(model, source);
  if (columns.length === 0) return [];
  const alerts = members.toSorted(mostUrgentFirst).slice(0, MOST_ALERTS);
  const cases = await findCases(alerts, { columns, parties: partiesOf(model), chunks }, { signal });
  const shown = shownColumns(model, source);
  const own = (name: string) => ownName(name, shown);
  const header = [...['case', 'alerts', 'accounts', 'linked_by'].map(own), ...shown, own('score'), own('row')];
  const lines = cases.flatMap(({ alerts, accounts, linkedBy }, index) => {
    const start = csvLine([index + 1, alerts.length, accounts, linkedBy.join(' + ')]).slice(0, -1);
    return alerts.map(({ line }) => `${start},${line}`);
  });
  await writeFile(path, csvLine(header) + lines.join(''), PRIVATE);
  return cases;
}

function partiesOf({ history }: FraudModel): string[] {
  return (history?.features ?? []).flatMap(({ entity, as }) => (as === undefined ? [] : [entity, as]));
}
