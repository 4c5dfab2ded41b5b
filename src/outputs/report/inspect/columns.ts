import { formatNumber, formatValue, optional, threePlaces } from '../../../core/wording.js';
import type { ColumnProfile, Inspection } from '../../../workflows/inspect/inspection.js';
import { bars, card, table } from '../blocks.js';
import type { Content, Html } from '../html.js';
import { shareOf } from '../wording.js';

const STRONGEST = 8;
const COMMONEST = 3;

export function strongestColumns({ audit }: Inspection): Content {
  if (!audit?.columns.length) return undefined;
  const drawn = audit.columns.slice(0, STRONGEST).map(({ column, averagePrecision, leaks }) => ({
    label: leaks ? `${column} (gives the label away)` : column,
    figure: threePlaces(averagePrecision),
    parts: [[averagePrecision, leaks ? 'red' : 'blue'] as const],
  }));
  return card(
    'The strongest single columns',
    'The average precision of each alone. One near 1 was probably filled in after the verdict.',
    bars(drawn, 1),
  );
}

export function columnTable({ columns, rows }: Inspection): Html {
  const valuesOf = ({ statistics, distinct, commonest = [] }: ColumnProfile): string => {
    if (statistics?.all.count) return `${formatValue(statistics.all.min)} to ${formatValue(statistics.all.max)}`;
    const top = commonest.slice(0, COMMONEST).map((each) => `${each.value} (${shareOf(each.rows, rows)})`);
    return distinct === undefined ? '' : [`${formatNumber(distinct)} distinct`, ...top].join(' · ');
  };
  const profiles = table(columns, [
    { heading: 'Column', kind: 'name', cell: ({ name }) => name },
    { heading: 'Role', kind: 'name', cell: ({ role }) => role },
    { heading: 'Values', kind: 'prose', cell: valuesOf },
    { heading: 'Median', cell: ({ statistics }) => optional(statistics?.all.median) },
    { heading: 'Fraud median', cell: ({ statistics }) => optional(statistics?.fraud?.median) },
    { heading: 'Outliers', cell: ({ outliers }) => optional(outliers?.rows, formatNumber) },
    { heading: 'Missing', cell: ({ missing }) => missing > 0 && formatNumber(missing) },
  ]);
  return card(
    'Every column',
    'Outliers lie more than 1.5 interquartile ranges outside the quartiles.',
    profiles,
    'full',
  );
}
