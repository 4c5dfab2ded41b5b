import { type Colour, legend } from './blocks.js';
import { data, type Html, html } from './html.js';

// Charts are described here as data and drawn in the page, so that they fit its width and cost a run no time.

export interface Axis {
  /** With its unit. */
  readonly label: string;
  /** Times are in milliseconds. */
  readonly scale?: 'log' | 'sqrt' | 'utc';
  readonly format?: 'share' | 'whole';
  readonly domain?: readonly [number, number];
  readonly fromZero?: boolean;
  /** Where the values are places in a list, or need other words. */
  readonly ticks?: readonly (readonly [at: number, text: string])[];
}

type Shape =
  /** A guide is dashed, and steps hold each value back to the point before. */
  | { readonly mark: 'line' | 'joined-dots' | 'dots' | 'steps' | 'guide'; readonly points: readonly Point[] }
  /** For thousands of points: faint, solid or ringed. */
  | { readonly mark: 'haze' | 'specks' | 'rings'; readonly points: readonly Point[] }
  | { readonly mark: 'band'; readonly points: readonly (readonly [x: number, low: number, high: number])[] }
  /** An outline lets the columns behind it show. */
  | {
      readonly mark: 'columns' | 'outline';
      readonly points: readonly (readonly [from: number, to: number, y: number])[];
    }
  | { readonly mark: 'level' | 'upright'; readonly at: number };

export type Point = readonly [x: number, y: number];

/** One with a name is listed in the legend. */
export type Layer = Shape & { readonly colour: Colour; readonly name?: string };

export interface Chart {
  readonly x: Axis;
  readonly y: Axis;
  readonly layers: readonly Layer[];
}

export function chart(x: Axis, y: Axis, given: readonly (Layer | false | undefined)[]): Html {
  const layers = given.filter((layer) => !!layer);
  const drawn: Chart = { x, y, layers };
  return html`${legend(layers)}<layered-chart role="img" aria-label="${y.label} against ${x.label}">${data(drawn)}</layered-chart>`;
}

export interface CorrelationMap {
  readonly columns: readonly string[];
  readonly matrix: readonly (readonly number[])[];
}

export function correlationMap({ columns, matrix }: CorrelationMap): Html {
  const key = legend([
    { name: 'Rise together (+1)', colour: 'red' },
    { name: 'One falls as the other rises (−1)', colour: 'blue' },
  ]);
  return html`${key}<correlation-map role="img" aria-label="Correlation of each pair of columns">${data({ columns, matrix })}</correlation-map>`;
}
