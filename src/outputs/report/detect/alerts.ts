import { countOf, formatNumber, formatShare, optional } from '../../../core/wording.js';
import { hasSeveralActions } from '../../../decisions/choice.js';
import type { Detection } from '../../../workflows/detect/detection.js';
import { outputMasker } from '../../masking.js';
import { bars, card, type TableColumn, table } from '../blocks.js';
import { type Content, type Html, html, maskedCell } from '../html.js';

/** The input's own cells for each alert, most urgent first. */
export interface AlertCells {
  readonly names: readonly string[];
  readonly rows: readonly (readonly string[])[];
}

const TOP_ALERTS = 10;
const TOP_COLUMNS = 8;
const LONGEST_TEXT = 300;

const shortened = (text: string): string =>
  text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT).replace(/[\d -]+$/, '')}…` : text;

export function topAlerts({ alerts, roles, policy, model }: Detection, cells: AlertCells): Html {
  if (alerts.length === 0) return card('The top alerts', 'No row reaches the threshold.', undefined, 'full');
  const top = alerts.slice(0, TOP_ALERTS).map((alert, at) => ({ ...alert, cells: cells.rows[at] }));
  type Row = (typeof top)[number];
  // Reports get passed around, so they show only the columns needed to find a payment again.
  const own = (name: string | undefined, kind?: 'name'): TableColumn<Row>[] => {
    const col = name === undefined ? -1 : cells.names.indexOf(name);
    if (col < 0) return [];
    const mask = outputMasker(cells.names[col], model);
    return [{ heading: cells.names[col], kind, cell: (row) => maskedCell(shortened(mask(row.cells[col]))) }];
  };
  const order = policy.by === 'score' ? 'score' : 'money at risk';
  return card(
    'The top alerts',
    `${top.length} of ${countOf(alerts.length, 'alert')}, by ${order}${top.some(({ action }) => action === 'block') ? ', blocked ones first' : ''}. All are in alerts.csv.`,
    table(top, [
      ...(roles.id ? own(roles.id, 'name') : [{ heading: 'Row', cell: ({ row }: Row) => formatNumber(row) }]),
      ...own(roles.entities[0], 'name'),
      ...own(roles.amount),
      { heading: 'Probability', cell: ({ probability }) => optional(probability, formatShare) },
      { heading: 'Score', cell: ({ score, probability }) => probability === undefined && optional(score) },
      ...own(roles.label, 'name'),
      { heading: 'Action', kind: 'name', cell: ({ action }) => hasSeveralActions(model) && action },
      {
        heading: 'Why',
        kind: 'prose',
        cell: ({ reasons }) => reasons.map(({ text }) => html`<div>${shortened(text)}</div>`),
      },
    ]),
    'full',
  );
}

export function whatMatters({ importance }: Detection): Content {
  const top = importance.filter(({ share }) => share > 0).slice(0, TOP_COLUMNS);
  return (
    top.length > 0 &&
    card(
      'Feature importance',
      'Each column’s share of the contributions to the score, over a sample of alerts and other rows. History counts towards the column it is made from.',
      bars(top.map(({ column, share }) => ({ label: column, figure: formatShare(share), parts: [[share, 'blue']] }))),
    )
  );
}
