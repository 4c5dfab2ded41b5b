import * as Plot from '@observablehq/plot';
import type { Layer, Point } from '../chart.js';

/**
 * An element for each mark is slow to make, and one for all is slow to paint. Besides, strokes of one path do not darken
 * each other, so it takes many to show a crowd's density.
 */
const MARKS_A_PATH = 64;
const CROWD = 500;

const nothing = (): void => {};

/** Draws each point as a ring or, with no radius, as a stroke of no length with round ends. */
function manyMarks(points: readonly Point[], options: Plot.LineOptions, radius = 0): Plot.Markish {
  const curve = (path: Pick<CanvasPath, 'moveTo' | 'lineTo' | 'arc'>) => ({
    lineStart: nothing,
    lineEnd: nothing,
    point(x: number, y: number) {
      path.moveTo(x + radius, y);
      if (radius > 0) path.arc(x, y, radius, 0, 2 * Math.PI);
      else path.lineTo(x, y);
    },
  });
  const z = (_: Point, at: number): number => Math.floor(at / MARKS_A_PATH);
  return Plot.line(points, { curve, z, strokeLinecap: 'round', ...options });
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
      return manyMarks(layer.points, { stroke: colour, strokeWidth: 3.5, strokeOpacity: 0.4 });
    case 'specks':
      return manyMarks(layer.points, { stroke: colour, strokeWidth: 5.5 * shrinkage(layer.points) });
    case 'rings': {
      const size = shrinkage(layer.points);
      return manyMarks(layer.points, { stroke: colour, strokeWidth: size, strokeOpacity: 0.7 * size }, 4 * size);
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
