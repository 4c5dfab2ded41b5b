import { basename, dirname, join } from 'node:path';
import { countOf, formatMoney, formatNumber, optional, threePlaces } from '../../core/wording.js';
import { findingOf, leadsInWords } from '../../training/evaluation/head-to-head.js';
import type { ModelComparison } from '../../workflows/compare/comparison.js';
import { card, headline, SERIES_COLOURS, section, table, warningList } from './blocks.js';
import { chart } from './chart.js';
import { reportPage } from './frame.js';
import { type Content, maskedCell } from './html.js';
import { PRECISION, precisionSteps, RECALL } from './precision-recall.js';
import { timeText } from './wording.js';

const DISAGREEMENTS_SHOWN = 25;

export function compareReport(comparison: ModelComparison): string {
  const { models, rows, frauds, period, warnings } = comparison;
  const [a, b] = models.map(({ name }) => name);
  const when = period ? ` from ${period.map(timeText).join(' to ')}` : '';
  return reportPage('compare', comparison, [
    headline(
      findingOf(comparison, [a, b]),
      `On ${countOf(rows, 'labelled row')}${when}, with ${countOf(frauds, 'fraud')}. Each figure is that of ${b} less that of ${a}. Its interval resamples the same payers for both.`,
      leadsInWords(comparison).map(({ name, value, interval }) => ({ label: name, value, note: interval })),
    ),
    warningList(warnings),
    section('Side by side', [figuresCard(comparison), rankingCard(comparison), agreementCard(comparison)]),
    comparison.disagreements.length > 0 && section('Where they disagree', disagreementCard(comparison)),
  ]);
}

function figuresCard({ models, figures, costs, winner }: ModelComparison): Content {
  const sides = figures.map((each, at) => ({ ...each, ...models[at], isWinner: winner === 'ab'[at] }));
  const body = table(
    sides,
    [
      { heading: 'Model', kind: 'name', cell: ({ name, method }) => `${name} (${method})` },
      // Every run calls its model the same, so the folder is what tells them apart.
      { heading: 'File', kind: 'name', cell: ({ file }) => file && join(basename(dirname(file)), basename(file)) },
      { heading: 'Saving', cell: ({ outcome }) => optional(outcome.money?.saving, formatMoney) },
      { heading: 'Average precision', cell: ({ averagePrecision }) => optional(averagePrecision, threePlaces) },
      { heading: 'Alerts', cell: ({ outcome }) => formatNumber(outcome.checks) },
      { heading: 'Frauds caught', cell: ({ outcome }) => formatNumber(outcome.caught) },
      { heading: 'Frauds missed', cell: ({ outcome }) => formatNumber(outcome.missed) },
      { heading: 'Money missed', cell: ({ outcome }) => optional(outcome.money?.missedAmount, formatMoney) },
    ],
    ({ isWinner }) => isWinner,
  );
  const priced =
    figures[0].outcome.money && `Savings are against checking nothing, at ${formatMoney(costs.check)} a check.`;
  return card('What each would have done', priced, body, 'full');
}

function rankingCard({ models, curves }: ModelComparison): Content {
  if (curves[0].length === 0) return undefined;
  const layers = curves.map((curve, at) => precisionSteps(models[at].name, SERIES_COLOURS[at], curve));
  return card('Precision against recall', 'The higher curve ranks better.', chart(RECALL, PRECISION, layers));
}

function agreementCard({ models: [a, b], alertedBy }: ModelComparison): Content {
  const groups = [
    { name: 'Both', ...alertedBy.both },
    { name: `Only ${a.name}`, ...alertedBy.onlyA },
    { name: `Only ${b.name}`, ...alertedBy.onlyB },
    { name: 'Neither', ...alertedBy.neither },
  ];
  const body = table(groups, [
    { heading: 'Alert from', kind: 'name', cell: ({ name }) => name },
    { heading: 'Rows', cell: ({ rows }) => formatNumber(rows) },
    { heading: 'Frauds', cell: ({ frauds }) => formatNumber(frauds) },
    { heading: 'Their amount', cell: ({ fraudAmount }) => optional(fraudAmount, formatMoney) },
  ]);
  return card('Who raises the alerts', 'A change of model changes only the two middle rows.', body);
}

function disagreementCard({ models, disagreements }: ModelComparison): Content {
  const body = table(disagreements.slice(0, DISAGREEMENTS_SHOWN), [
    { heading: 'Row', cell: ({ row }) => formatNumber(row) },
    { heading: 'Id', kind: 'name', cell: ({ id }) => id && maskedCell(id) },
    { heading: 'Amount', cell: ({ amount }) => optional(amount, formatMoney) },
    { heading: 'Label', kind: 'name', cell: ({ label }) => ['genuine', 'fraud'][label ?? 2] ?? 'unknown' },
    { heading: `Action of ${models[0].name}`, kind: 'name', cell: ({ actions }) => actions[0] },
    { heading: `Action of ${models[1].name}`, kind: 'name', cell: ({ actions }) => actions[1] },
  ]);
  const title = `${countOf(disagreements.length, 'row')} with different actions`;
  return card(title, 'Frauds come first, the largest at the top. disagreements.csv has them all.', body, 'full');
}
