import { countOf, formatNumber, formatShare, formatValue, weighting } from '../../core/wording.js';
import type { Inspection, TimeProfile } from '../../workflows/inspect/inspection.js';
import { bars, card, headline, section, warningList } from './blocks.js';
import { type Axis, chart, correlationMap } from './chart.js';
import { reportPage } from './frame.js';
import { type Content, type Html, html } from './html.js';
import { amountSection } from './inspect/amounts.js';
import { columnTable, strongestColumns } from './inspect/columns.js';
import { rolesCard } from './roles.js';
import { roundMoney, shareOf, timeText } from './wording.js';

export function inspectReport(inspection: Inspection): string {
  const { warnings, amount, time, correlations, roles, trueFraudRate } = inspection;
  return reportPage('inspect', inspection, [
    findings(inspection),
    classBalance(inspection),
    warningList(warnings),
    amount && amountSection(amount, trueFraudRate),
    time && hourSection(time, trueFraudRate),
    section('Columns', [
      strongestColumns(inspection),
      rolesCard(roles),
      correlations.columns.length > 1 &&
        card(
          'Correlations',
          `Pearson’s, between ${formatNumber(correlations.columns.length)} of the ${countOf(inspection.columns.length, 'column')}. Point at a cell for its value.`,
          correlationMap(correlations),
          'full',
        ),
      columnTable(inspection),
    ]),
  ]);
}

function findings({ rows, columns, classes, amount, time, duplicates, trueFraudRate }: Inspection): Html {
  const { all, fraud } = amount?.statistics ?? {};
  const finding = classes
    ? html`<em>${countOf(classes.frauds, 'fraud')}</em> in ${countOf(rows, 'transaction')}`
    : html`<em>${countOf(rows, 'transaction')}</em>, with no labels`;
  const span = time && `, from ${timeText(time.from)} to ${timeText(time.to)}${time.unit ? ` (${time.unit}s)` : ''}`;
  const weighted =
    trueFraudRate &&
    ` The figures here are of the file as it stands. Those below that say so are weighted to a true fraud rate of ${formatShare(trueFraudRate)}.`;
  return headline(
    finding,
    [countOf(columns.length, 'column'), span, '.', weighted],
    [
      classes && { label: 'Fraud rate', value: formatShare(classes.fraudRate), note: 'of the file’s labelled rows' },
      fraud
        ? { label: 'Lost to fraud', value: roundMoney(fraud.sum), note: `median ${roundMoney(fraud.median)}` }
        : all && { label: 'Total amount', value: roundMoney(all.sum), note: `median ${roundMoney(all.median)}` },
      time && { label: 'Days covered', value: formatValue(time.days) },
      {
        label: 'Duplicate rows',
        value: formatNumber(duplicates.rows),
        note: `${shareOf(duplicates.rows, rows)} of the rows`,
      },
    ],
  );
}

function classBalance({ classes, rows }: Inspection): Content {
  if (!classes) return undefined;
  const groups = [
    ['Genuine', classes.genuine, 'grey'],
    ['Fraud', classes.frauds, 'red'],
    ['No label', classes.unknown, 'sky'],
  ] as const;
  const drawn = groups
    .filter(([, count]) => count > 0)
    .map(([label, count, colour]) => ({
      label,
      figure: `${formatNumber(count)} (${shareOf(count, rows)})`,
      parts: [[count, colour] as const],
    }));
  const caption = `Calling every row of this file genuine would be ${formatShare(1 - classes.fraudRate)} accurate, so judge a model by money or average precision.`;
  return card('Class balance', caption, bars(drawn, rows));
}

function hourSection({ byHour, unit }: TimeProfile, trueFraudRate: number | undefined): Content {
  if (!byHour) return undefined;
  const hours: Axis = {
    label: unit ? 'Hour of the day (from the time column’s zero)' : 'Hour of the day (UTC)',
    domain: [0, 24],
    ticks: [0, 6, 12, 18, 24].map((hour) => [hour, `${hour}:00`]),
  };
  const rates = byHour.flatMap(({ hour, fraudRate }) =>
    fraudRate === undefined ? [] : [[hour, hour + 1, fraudRate] as const],
  );
  return section('Time of day', [
    card(
      'Activity by hour',
      'All days together.',
      chart(hours, { label: 'Transactions', format: 'whole' }, [
        { mark: 'columns', colour: 'blue', points: byHour.map(({ hour, rows }) => [hour, hour + 1, rows]) },
      ]),
    ),
    rates.length > 0 &&
      card(
        'Fraud rate by hour',
        `All days together${weighting(trueFraudRate)}. A quiet hour’s rate rests on few rows.`,
        chart(hours, { label: 'Share that is fraud', format: 'share' }, [
          { mark: 'columns', colour: 'red', points: rates },
        ]),
      ),
  ]);
}
