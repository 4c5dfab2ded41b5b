import * as Plot from '@observablehq/plot';
import { formatNumber } from '../../../core/wording.js';
import type { CorrelationMap } from '../chart.js';

const LETTER_WIDTH = 6.5;

export function drawCorrelations({ columns, matrix }: CorrelationMap, room: number): Element {
  const mostLetters = room < 500 ? 12 : 24;
  const names = columns.map((name) => (name.length > mostLetters ? `${name.slice(0, mostLetters - 1)}…` : name));
  const margin = 12 + LETTER_WIDTH * Math.max(...names.map((name) => name.length));
  const side = Math.min(56, (Math.min(room, 720) - margin) / columns.length);
  const cells = matrix.flatMap((values, y) => values.map((value, x) => ({ x, y, value })));
  type Cell = (typeof cells)[number];
  const axis = { label: null, tickSize: 0, padding: 0.06, round: false, tickFormat: (at: number) => names[at] };
  return Plot.plot({
    width: margin + side * columns.length,
    height: margin + side * columns.length,
    margin: 0,
    marginLeft: margin,
    marginBottom: margin,
    style: { fontSize: `${Math.min(12, side)}px` },
    x: { ...axis, tickRotate: -90 },
    y: axis,
    opacity: { domain: [0, 1], range: [0.03, 0.9] },
    marks: [
      Plot.cell(cells, {
        x: 'x',
        y: 'y',
        fill: ({ value }: Cell) => (value < 0 ? 'var(--blue)' : 'var(--red)'),
        fillOpacity: ({ value }: Cell) => Math.abs(value),
        title: ({ x, y, value }: Cell) => `${columns[y]} and ${columns[x]}: ${formatNumber(value, 2)}`,
      }),
      side >= 34
        ? Plot.text(cells, { x: 'x', y: 'y', text: ({ value }: Cell) => formatNumber(value, 2), fill: 'var(--ink)' })
        : null,
    ],
  });
}
