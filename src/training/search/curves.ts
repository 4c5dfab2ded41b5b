import { groupBy } from '../../core/arrays.js';
import type { MeanAndDeviation } from './fold-scores.js';
import type { Settings, Value } from './space.js';
import { bestTrial, type Trial, trialName } from './trials.js';

/** Average precision against one option. */
export interface ValidationCurve {
  readonly option: string;
  /** The method and the named choices that it is drawn for, as in "svm kernel=rbf". */
  readonly series: string;
  /** Where the other options were held. Absent where each point is instead the best trial with its value. */
  readonly held?: Settings;
  /** Numbers ascend, and come before other values. */
  readonly points: readonly CurvePoint[];
}

export interface CurvePoint {
  readonly value: Value;
  readonly training: MeanAndDeviation;
  readonly validation: MeanAndDeviation;
  readonly fitSeconds: number;
}

/**
 * A curve for each option that varies. An option that takes numbers gets one for each named choice, such as a kernel,
 * through that choice's best trial. Random trials share no values to hold, and kernels no options.
 */
export function validationCurves(trials: readonly Trial[], isGrid: boolean): ValidationCurve[] {
  const options = [...new Set(trials.flatMap(({ settings }) => Object.keys(settings)))];
  const numeric = options.filter((option) => trials.some(({ settings }) => typeof settings[option] === 'number'));
  return options.flatMap((option) => {
    const isNumeric = numeric.includes(option);
    const seriesOf = ({ method, settings }: Trial): string =>
      trialName({ method, settings: isNumeric ? without(settings, numeric) : {} });
    const varying = trials.filter(({ settings }) => option in settings);
    return [...groupBy(varying, seriesOf)].flatMap(([series, members]) => {
      const held = isGrid && isNumeric ? without(bestTrial(members).settings, [option]) : undefined;
      const along = members.filter(({ settings }) =>
        Object.entries(held ?? {}).every(([other, value]) => settings[other] === value),
      );
      const points = [...groupBy(along, ({ settings }) => settings[option])].map(([value, sharing]) =>
        pointOf(value, bestTrial(sharing)),
      );
      return points.length > 1 ? { option, series, ...(held && { held }), points: points.sort(byValue) } : [];
    });
  });
}

function pointOf(value: Value, { trainingAveragePrecision, averagePrecision, fitSeconds }: Trial): CurvePoint {
  return { value, training: trainingAveragePrecision, validation: averagePrecision, fitSeconds };
}

function byValue(a: CurvePoint, b: CurvePoint): number {
  const place = ({ value }: CurvePoint): number => (typeof value === 'number' ? value : Number.MAX_VALUE);
  return place(a) - place(b);
}

function without(settings: Settings, options: readonly string[]): Settings {
  return Object.fromEntries(Object.entries(settings).filter(([option]) => !options.includes(option)));
}
