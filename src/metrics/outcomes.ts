import { sumOver } from '../core/arrays.js';
import { InputError } from '../core/errors.js';
import type { RankingCurve } from './ranking.js';
import { rankingCurve, stepsAmong } from './ranking.js';

/** What is known of some rows, to judge decisions by. */
export interface Truth {
  /** 1 for fraud and 0 for genuine. */
  readonly y: Uint8Array;
  /** What each row costs if it is a fraud and goes unchecked. */
  readonly losses?: Float64Array;
  /** How many real ones each genuine row stands for. 1 unless the file was undersampled. */
  readonly genuineWeight?: number;
  /** Small whole numbers, equal for rows that are not independent, such as one payer's. Intervals resample these. */
  readonly groups?: Int32Array;
}

/** The confusion counts of a set of decisions, with genuine rows weighted, and the figures that follow from them. */
export interface Outcome {
  /** Rows flagged, unweighted. */
  readonly flagged: number;
  /** Checks that it would take: `caught + falseAlarms`. */
  readonly checks: number;
  readonly caught: number;
  readonly missed: number;
  readonly falseAlarms: number;
  readonly cleared: number;
  readonly precision: number;
  readonly recall: number;
  readonly f1: number;
  /** Precision over the fraud rate. */
  readonly lift: number;
  readonly accuracy: number;
  /** Present where there are amounts. `saving` is against checking nothing. */
  readonly money?: { readonly missedAmount: number; readonly cost: number; readonly saving: number };
  /** Present where a policy states more than the cost of a check. Their money adds up to `money.cost`. */
  readonly actions?: readonly ActionOutcome[];
}

export interface ActionOutcome {
  readonly action: 'allow' | 'review' | 'challenge' | 'block';
  readonly frauds: number;
  readonly genuine: number;
  /** The frauds' amounts and fees that the action is expected to let through. */
  readonly missedAmount: number;
  /** Its own cost, and the margin that is lost on good customers. */
  readonly spent: number;
}

interface Tally {
  frauds: number;
  genuine: number;
  amount: number;
}

export const DEFAULT_CHECK_COST = 5;

const ratio = (part: number, whole: number): number => (whole > 0 ? part / whole : 0);

type Counts = Pick<Outcome, 'flagged' | 'caught' | 'missed' | 'falseAlarms' | 'cleared' | 'money' | 'actions'>;

export function withRatios({ flagged, caught, missed, falseAlarms, cleared, money, actions }: Counts): Outcome {
  const [checks, frauds] = [caught + falseAlarms, caught + missed];
  const total = frauds + falseAlarms + cleared;
  return {
    flagged,
    checks,
    caught,
    missed,
    falseAlarms,
    cleared,
    precision: ratio(caught, checks),
    recall: ratio(caught, frauds),
    f1: ratio(2 * caught, checks + frauds),
    lift: ratio(ratio(caught, checks), ratio(frauds, total)),
    accuracy: ratio(caught + cleared, total),
    ...(money && { money }),
    ...(actions && { actions }),
  };
}

function toOutcome(flagged: Tally, all: Tally, { losses, genuineWeight = 1 }: Truth, checkCost: number): Outcome {
  const falseAlarms = flagged.genuine * genuineWeight;
  const missedAmount = all.amount - flagged.amount;
  const cost = missedAmount + (flagged.frauds + falseAlarms) * checkCost;
  return withRatios({
    flagged: flagged.frauds + flagged.genuine,
    caught: flagged.frauds,
    missed: all.frauds - flagged.frauds,
    falseAlarms,
    cleared: (all.genuine - flagged.genuine) * genuineWeight,
    money: losses && { missedAmount, cost, saving: all.amount - cost },
  });
}

/** The outcome over several sets of rows together. */
export function sumOutcomes(outcomes: readonly Outcome[]): Outcome {
  const count = (name: Exclude<keyof Counts, 'money' | 'actions'>): number =>
    sumOver(outcomes, (outcome) => outcome[name]);
  const amount = (name: keyof NonNullable<Outcome['money']>): number =>
    sumOver(outcomes, ({ money }) => money?.[name] ?? 0);
  return withRatios({
    flagged: count('flagged'),
    caught: count('caught'),
    missed: count('missed'),
    falseAlarms: count('falseAlarms'),
    cleared: count('cleared'),
    money: outcomes[0]?.money && {
      missedAmount: amount('missedAmount'),
      cost: amount('cost'),
      saving: amount('saving'),
    },
    actions: outcomes[0]?.actions?.map(({ action }, at) => {
      const of = (name: Exclude<keyof ActionOutcome, 'action'>): number =>
        sumOver(outcomes, ({ actions }) => actions?.[at][name] ?? 0);
      return {
        action,
        frauds: of('frauds'),
        genuine: of('genuine'),
        missedAmount: of('missedAmount'),
        spent: of('spent'),
      };
    }),
  });
}

/** The outcome of flagging the rows whose score is at least each of the descending `thresholds`. */
export function outcomesAt(
  truth: Truth,
  scores: ArrayLike<number>,
  thresholds: Float64Array,
  checkCost = DEFAULT_CHECK_COST,
): Outcome[] {
  const { y, losses } = truth;
  if (scores.length !== y.length || (losses && losses.length !== y.length)) {
    throw new InputError(`There are ${y.length} labels, ${scores.length} rows and ${losses?.length ?? 'no'} losses.`);
  }
  const [frauds, genuine, amounts] = [0, 0, 0].map(() => new Float64Array(thresholds.length + 1));
  const stepOfRow = stepsAmong(thresholds, scores);
  for (let row = 0; row < y.length; row++) {
    const step = stepOfRow[row];
    if (y[row]) {
      frauds[step]++;
      amounts[step] += losses?.[row] ?? 0;
    } else genuine[step]++;
  }
  const running = { frauds: 0, genuine: 0, amount: 0 };
  const tallies = Array.from(frauds, (_, step) => {
    running.frauds += frauds[step];
    running.genuine += genuine[step];
    running.amount += amounts[step];
    return { ...running };
  });
  const all = tallies.pop() as Tally;
  return tallies.map((tally) => toOutcome(tally, all, truth, checkCost));
}

/** The outcome of checking the rows that are 1 in `flagged`. */
export function outcomeOf(truth: Truth, flagged: ArrayLike<number>, checkCost = DEFAULT_CHECK_COST): Outcome {
  return outcomesAt(truth, flagged, Float64Array.of(1), checkCost)[0];
}

/** Each row's weight, or undefined where all are 1. */
export function weightsOf({ y, genuineWeight = 1 }: Truth): Float64Array | undefined {
  return genuineWeight === 1 ? undefined : new Float64Array(y).map((label) => (label ? 1 : genuineWeight));
}

export function curveOf(truth: Truth, scores: ArrayLike<number>): RankingCurve {
  return rankingCurve(truth.y, scores, weightsOf(truth));
}

/** The weight that makes `frauds` a share `trueRate` of all rows. */
export function genuineWeightFor(trueRate: number, frauds: number, genuine: number): number {
  return (frauds * (1 - trueRate)) / (trueRate * genuine);
}

/** What ways of deciding are compared by: the saving, or F1 where there are no amounts. */
export function meritOf({ money, f1 }: Outcome): number {
  return money?.saving ?? f1;
}
