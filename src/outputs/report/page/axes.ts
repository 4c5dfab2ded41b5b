import * as Plot from '@observablehq/plot';
import { formatShare, formatValue } from '../../../core/wording.js';
import type { Axis } from '../chart.js';

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 4 });

export function valueText({ scale, format, ticks }: Axis, value: number): string {
  const named = ticks?.find(([at]) => at === value);
  if (named) return named[1];
  if (scale === 'utc') return new Date(value).toISOString().slice(0, 10);
  return format === 'share' ? formatShare(value) : formatValue(value);
}

function scaleOf({ label, scale, format, domain, fromZero, ticks }: Axis, tickCount: number): Plot.ScaleOptions {
  const options = {
    label,
    type: scale ?? 'linear',
    domain,
    zero: fromZero,
    labelArrow: 'none',
    tickSize: 0,
    tickPadding: 8,
  } as const;
  if (ticks) return { ...options, ticks: ticks.map(([at]) => at), tickFormat: (_, place) => ticks[place][1] };
  if (scale === 'utc') return { ...options, ticks: tickCount };
  const tickFormat = (value: number): string => {
    if (format === 'whole' && !Number.isInteger(value)) return '';
    return format === 'share' ? formatShare(value) : compact.format(value);
  };
  return { ...options, ticks: tickCount, tickFormat, nice: !domain && scale !== 'log' };
}

/** Draws marks within the named axes that every chart shares. */
export function plotOn(x: Axis, y: Axis, [width, height]: readonly [number, number], marks: Plot.Markish[]): Element {
  return Plot.plot({
    width,
    height,
    marginTop: 30,
    marginRight: 18,
    marginBottom: x.scale === 'utc' ? 56 : 44,
    marginLeft: y.scale === 'log' ? 66 : 54,
    x: { ...scaleOf(x, Math.floor(width / 90)), labelAnchor: 'center', inset: 6 },
    // A logarithmic grid has nine lines to a decade.
    y: { ...scaleOf(y, 5), grid: y.scale !== 'log' },
    marks,
  });
}
