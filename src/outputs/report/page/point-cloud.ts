import * as Plot from '@observablehq/plot';
import { extent } from '../../../core/arrays.js';
import { Random } from '../../../core/random.js';
import { legend } from '../blocks.js';
import type { Layer, Point } from '../chart.js';
import type { Cloud, Colouring, Dimension } from '../explore/cloud.js';
import { reinFor } from '../outliers.js';
import { plotOn } from './axes.js';
import { keepDrawn, partOf } from './custom-element.js';
import { marksOf } from './marks.js';

type Marked = Pick<Cloud, 'frauds' | 'alerts'>;
type Position = readonly [x: number, y: number, z: number];

const SHARED_CONTROLS = ['colouring', 'frauds', 'alerts'];
const MOST_VALUES_SPREAD = 31;

const heightFor = (width: number): number => Math.min(420, 0.9 * width);

/** Where to draw each value. A few whole numbers would stack all their dots, so those are spread a little. */
function placesOf({ values }: Dimension, seed: number): number[] {
  const numbers = values.map((value) => value ?? Number.NaN);
  const isDiscrete = numbers.every((value) => !(value % 1)) && new Set(numbers).size <= MOST_VALUES_SPREAD;
  const random = new Random(seed);
  return numbers.map(isDiscrete ? (value) => value + 0.6 * (random.next() - 0.5) : reinFor(numbers));
}

/** The bulk is faint. Frauds are solid dots and alerts are ringed, so both stand out in any colouring. */
function layersOf({ frauds, alerts }: Marked, { groups, members }: Colouring, points: readonly Point[]): Layer[] {
  const pointsAt = (places: readonly number[]): Point[] =>
    places.filter((at) => at < points.length).map((at) => points[at]);
  const byGroup = (mark: 'haze' | 'specks', places: readonly number[]): Layer[] =>
    groups.map(({ colour }, group) => ({
      mark,
      colour,
      points: pointsAt(places.filter((at) => members[at] === group)),
    }));
  return [
    ...byGroup('haze', [...members.keys()]),
    { mark: 'rings', colour: 'ink', points: pointsAt(alerts) },
    ...byGroup('specks', frauds),
  ];
}

function keyOf({ groups, members }: Colouring): string {
  const present = groups.filter((_, group) => members.includes(group));
  return legend(present.map((group) => ({ ...group, mark: 'dots' }))).toString();
}

/** Each axis stretched to run from -1 to 1. */
function inUnitCube(axes: readonly Dimension[]): Position[] {
  const [x, y, z] = axes.map(placesOf).map((values) => {
    const [low, high] = extent(values);
    return values.map((value) => (2 * value - low - high) / (high - low || 1));
  });
  return x.map((_, at) => [x[at], y[at], z[at]]);
}

function viewFrom(turnDegrees: number, tiltDegrees: number): (position: Position) => Point {
  const [turn, tilt] = [turnDegrees, tiltDegrees].map((degrees) => (degrees * Math.PI) / 180);
  return ([x, y, z]) => [
    x * Math.cos(turn) + z * Math.sin(turn),
    y * Math.cos(tilt) - (z * Math.cos(turn) - x * Math.sin(turn)) * Math.sin(tilt),
  ];
}

function drawSolid(view: (position: Position) => Point, marks: Plot.Markish[], width: number): Element {
  const corner: Position = [-1, -1, -1];
  const ends = corner.map((_, axis) => view([axis === 0 ? 1 : -1, axis === 1 ? 1 : -1, axis === 2 ? 1 : -1]));
  const scale = { axis: null, domain: [-1.6, 1.6] };
  return Plot.plot({
    width,
    height: heightFor(width),
    x: scale,
    y: scale,
    marks: [
      ends.map((end) => Plot.line([view(corner), end], { strokeWidth: 1 })),
      marks,
      Plot.text(ends, {
        text: (_, axis) => `Component ${axis + 1}`,
        dy: -9,
        fill: 'var(--ink)',
        stroke: 'var(--card)',
      }),
    ],
  });
}

export function startPointCloud(element: HTMLElement, cloud: Cloud): void {
  const control = (name: string) => partOf<HTMLInputElement & HTMLSelectElement>(element, `[name=${name}]`);
  const colouring = (): Colouring => cloud.colourings[control('colouring').selectedIndex];
  const marked = (name: keyof Marked): readonly number[] => (control(name).checked ? cloud[name] : []);
  const marksAt = (points: readonly Point[]): Plot.Markish[] =>
    layersOf({ frauds: marked('frauds'), alerts: marked('alerts') }, colouring(), points).map(marksOf);
  const scatter = (name: string, axes: () => readonly Dimension[]): (() => void) =>
    keepDrawn(partOf(element, `.${name}`), (width) => {
      const [x, y] = axes();
      const [across, up] = [x, y].map(placesOf);
      const marks = marksAt(across.map((value, at) => [value, up[at]]));
      return plotOn({ label: x.name }, { label: y.name }, [width, heightFor(width)], marks);
    });
  const follow = (names: readonly string[], redraw: () => void): void => {
    for (const name of names) control(name).addEventListener('input', redraw);
  };

  const showKey = (): void => {
    partOf(element, '.key').innerHTML = keyOf(colouring());
  };
  showKey();
  follow(['colouring'], showKey);
  follow(
    SHARED_CONTROLS,
    scatter('tsne', () => cloud.tsne),
  );
  follow(
    SHARED_CONTROLS,
    scatter('flat', () => cloud.pca),
  );
  if (cloud.columns.length > 0) {
    const chosen = (): Dimension[] => ['across', 'up'].map((name) => cloud.columns[control(name).selectedIndex]);
    follow([...SHARED_CONTROLS, 'across', 'up'], scatter('pair', chosen));
  }

  const [solid, turn, tilt] = [partOf(element, '.solid'), control('turn'), control('tilt')];
  const positions = inUnitCube(cloud.pca);
  const rotate = keepDrawn(solid, (width) => {
    const view = viewFrom(turn.valueAsNumber, tilt.valueAsNumber);
    return drawSolid(view, marksAt(positions.map(view)), width);
  });
  follow([...SHARED_CONTROLS, 'turn', 'tilt'], rotate);
  solid.addEventListener('pointerdown', ({ pointerId }) => solid.setPointerCapture(pointerId));
  solid.addEventListener('pointermove', ({ pointerId, movementX, movementY }) => {
    if (!solid.hasPointerCapture(pointerId)) return;
    turn.valueAsNumber = ((turn.valueAsNumber + movementX + 540) % 360) - 180;
    tilt.valueAsNumber += movementY;
    rotate();
  });
}
