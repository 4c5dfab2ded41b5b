import * as Plot from '@observablehq/plot';
import type { Layer, Point } from '../chart.js';

/** Strokes of one path do not darken each other, so a crowd is dealt among several paths to show its density. */
const HAZE_PATHS = 8;

const CROWD = 500;

const nothing = (): void => {};

/** Draws each point as a stroke of no length with round ends: one element for thousands of dots. */
const asDots = (path: Pick<CanvasPath, 'moveTo' | 'lineTo'>) => ({
  lineStart: nothing,
  lineEnd: nothing,
  point(x: number, y: number) {
    path.moveTo(x, y);
    path.lineTo(x, y);
  },
});

function manyDots(points: readonly Point[], options: Plot.LineOptions): Plot.Markish {
  return Plot.line(points, { curve: asDots, strokeLinecap: 'round', ...options });
}

/** Marks shrink as they grow many, or they would merge into one blot. */
function shrinkage({ length }: readonly Point[]): number {
  return Math.min(1, Math.cbrt(CROWD / length));
}

export function marksOf(layer: Layer): Plot.Markish {
  const colour = `var(--${layer.colour})`;
  const solid = { stroke: colour, strokeWidth: 2 };
  const dashed = { stroke: colour, strokeWidth: 1.5, strokeDasharray: '5 4' };
  switch (layer.mark) {
    case 'line':
      return Plot.line(layer.points, solid);
    case 'joined-dots':
      return Plot.line(layer.points, { ...solid, marker: 'circle' });
    case 'steps':
      return Plot.line(layer.points, { ...solid, curve: 'step-before' });
    case 'guide':
      return Plot.line(layer.points, dashed);
    case 'dots':
      return Plot.dot(layer.points, { fill: colour, stroke: 'var(--card)', r: 5.5 });
    case 'haze':
      return manyDots(layer.points, {
        stroke: colour,
        strokeWidth: 3.5,
        strokeOpacity: 0.4,
        z: (_, at) => at % HAZE_PATHS,
      });
    case 'specks':
      return manyDots(layer.points, { stroke: colour, strokeWidth: 5.5 * shrinkage(layer.points) });
    case 'rings': {
      const size = shrinkage(layer.points);
      return Plot.dot(layer.points, { stroke: colour, strokeWidth: size, strokeOpacity: 0.7 * size, r: 4 * size });
    }
    case 'band':
      return Plot.areaY(layer.points, { x: '0', y1: '1', y2: '2', fill: colour, fillOpacity: 0.15 });
    case 'columns':
      return Plot.rectY(layer.points, { x1: '0', x2: '1', y1: 0, y2: '2', fill: colour, insetLeft: 0.5 });
    case 'outline': {
      const corners = layer.points.flatMap(([from, to, height]) => [
        [from, height],
        [to, height],
      ]);
      return [
        Plot.areaY(corners, { x: '0', y1: 0, y2: '1', fill: colour, fillOpacity: 0.2 }),
        Plot.line(corners, { ...solid, strokeWidth: 1.5 }),
      ];
    }
    case 'level':
      return Plot.ruleY([layer.at], dashed);
    case 'upright':
      return Plot.ruleX([layer.at], dashed);
  }
}
