import * as Plot from '@observablehq/plot';
import type { Chart } from '../chart.js';
import { plotOn, valueText } from './axes.js';
import { marksOf } from './marks.js';

const READABLE = ['line', 'joined-dots', 'dots', 'steps', 'columns', 'outline'];

/** The points whose values show under the pointer. */
function readings({ x, y, layers }: Chart): [x: number, y: number, text: string][] {
  return layers.flatMap((layer) => {
    if (!('points' in layer) || !READABLE.includes(layer.mark)) return [];
    return layer.points.flatMap((point): [number, number, string][] => {
      const [across, up] = point.length === 3 ? [(point[0] + point[1]) / 2, point[2]] : point;
      if (!Number.isFinite(across) || !Number.isFinite(up)) return [];
      const lines = [layer.name, `${x.label}: ${valueText(x, across)}`, `${y.label}: ${valueText(y, up)}`];
      return [[across, up, lines.filter(Boolean).join('\n')]];
    });
  });
}

export function drawChart(chart: Chart, width: number): Element {
  const tip = Plot.tip(readings(chart), Plot.pointer({ x: '0', y: '1', title: '2', lineWidth: 30 }));
  const isScatter = chart.layers.some(({ mark }) => mark === 'haze');
  return plotOn(
    chart.x,
    chart.y,
    [width, Math.min(isScatter ? 420 : 280, 0.8 * width)],
    [...chart.layers.map(marksOf), tip],
  );
}
