import { gather } from '../../core/arrays.js';
import { DAY, YEAR } from '../../core/time.js';
import { formatMoney } from '../../core/wording.js';
import { probabilityOf } from '../../decisions/calibration.js';
import * as curves from '../../metrics/curves.js';
import { type Interval, precisionInterval, savingInterval } from '../../metrics/intervals.js';
import { meritOf, type Outcome, outcomeOf, outcomesAt, type Truth, weightsOf } from '../../metrics/outcomes.js';
import { precisionArea, rankingCurve, rocArea } from '../../metrics/ranking.js';
import { cheapestThreshold, precisionAtK } from '../../metrics/thresholds.js';
import type { Study } from '../study/study.js';
import { daysOf, truthOf } from '../study/transactions.js';
import type { Trained } from '../train.js';
import type { Baseline } from './baselines.js';
import { type CostCurves, costCurves } from './cost-curves.js';

/** How the model did on the test rows. With a true fraud rate, every figure is weighted to it. */
export interface Evaluation {
  readonly rows: number;
  readonly frauds: number;
  readonly fraudRate: number;
  /** Absent, like the other ranking figures, where the test rows are all of one class. */
  readonly rocAuc?: number;
  readonly averagePrecision?: number;
  readonly averagePrecisionInterval?: Interval;
  readonly precisionAtK: readonly { k: number; precision: number }[];
  readonly outcome: Outcome;
  /** Against checking nothing. Present where there are amounts. */
  readonly saving?: { total: number; interval: Interval; days?: number; perDay?: number; perYear?: number };
  /** The best single threshold on the score, as chosen on the validation rows. */
  readonly cheapestThreshold?: { threshold: number; outcome: Outcome };
  readonly baselines: readonly { kind: Baseline['kind']; name: string; outcome: Outcome }[];
  /** Whether the model beats the best baseline: by money, or by F1 where there are no amounts. */
  readonly beatsBaselines: boolean;
  /** The same, in a sentence. */
  readonly verdict: string;
  readonly curves: {
    readonly ranking: readonly curves.RankingPoint[];
    readonly calibration: readonly curves.CalibrationPoint[];
    readonly cost: CostCurves;
  };
}

const TOP_COUNTS = [10, 100, 1000];

/** `scores` is by index in the table, and `flagged` has an entry for each test row. */
export function evaluate(
  study: Study,
  trained: Trained,
  scores: Float64Array,
  flagged: Uint8Array,
  rivals: readonly Baseline[],
): Evaluation {
  const { transactions, split, seed } = study;
  const { evidence, model } = trained;
  const { checkCost } = model.policy;
  const truth = truthOf(transactions, split.test);
  const weights = weightsOf(truth);
  const tested = gather(scores, split.test);
  const curve = rankingCurve(truth.y, tested, weights);
  const hasBothClasses = curve.frauds > 0 && curve.genuine > 0;
  const outcome = outcomeOf(truth, flagged, checkCost);
  const judged = rivals.map((rival) => ({ ...rival, outcome: outcomeOf(truth, rival.flagged, checkCost) }));
  const threshold = evidence.truth && cheapestThreshold(evidence.truth, evidence.scores, checkCost);
  const { calibration } = model;
  return {
    rows: split.test.length,
    frauds: curve.frauds,
    fraudRate: curve.frauds / (curve.frauds + curve.genuine),
    ...(hasBothClasses && {
      rocAuc: rocArea(curve),
      averagePrecision: precisionArea(curve),
      averagePrecisionInterval: precisionInterval(curve, transactions.genuineWeight, seed),
    }),
    precisionAtK: TOP_COUNTS.filter((k) => k <= tested.length).map((k) => ({
      k,
      precision: precisionAtK(truth.y, tested, k, weights),
    })),
    outcome,
    saving:
      outcome.money &&
      savingOver(outcome.money.saving, savingInterval(truth, checkCost, flagged), daysOf(transactions, split.test)),
    cheapestThreshold:
      threshold === undefined
        ? undefined
        : { threshold, outcome: outcomesAt(truth, tested, Float64Array.of(threshold), checkCost)[0] },
    baselines: judged.map(({ kind, name, outcome }) => ({ kind, name, outcome })),
    ...compare(truth, checkCost, { flagged, outcome }, judged),
    curves: {
      ranking: hasBothClasses ? curves.rankingPoints(curve) : [],
      calibration: calibration
        ? curves.calibrationPoints(
            truth,
            tested.map((score) => probabilityOf(calibration, score)),
          )
        : [],
      cost: costCurves(study, trained, tested),
    },
  };
}

function savingOver(total: number, interval: Interval, days: number | undefined): Evaluation['saving'] {
  return { total, interval, ...(days && { days, perDay: total / days, perYear: (total / days) * (YEAR / DAY) }) };
}

/** Says plainly how some decisions fare against the best of their rivals. */
function compare(
  truth: Truth,
  checkCost: number,
  { flagged, outcome }: { flagged: Uint8Array; outcome: Outcome },
  rivals: readonly (Baseline & { outcome: Outcome })[],
): Pick<Evaluation, 'beatsBaselines' | 'verdict'> {
  const merits = rivals.map((rival) => meritOf(rival.outcome));
  const [own, rivalMerit] = [meritOf(outcome), Math.max(...merits)];
  const rival = rivals[merits.indexOf(rivalMerit)];
  const beatsBaselines = own > rivalMerit;
  const say = (verdict: string) => ({ beatsBaselines, verdict });
  if (!truth.y.includes(1)) return say('The test rows hold no fraud, so they cannot show what the model finds.');
  if (!truth.losses) {
    const figures = `F1 ${own.toFixed(3)} against ${rivalMerit.toFixed(3)}`;
    return say(
      `The model ${beatsBaselines ? 'beats' : 'does not beat'} "${rival.name}" (${figures}). With no amounts, no saving is claimed.`,
    );
  }
  if (own <= 0) {
    const loss =
      own < 0
        ? `its alerts cost ${formatMoney(-own)} more than checking nothing`
        : 'it costs the same as checking nothing';
    return say(
      `The model saves nothing: ${loss}.${rivalMerit > 0 ? ` "${rival.name}" saves ${formatMoney(rivalMerit)}.` : ''}`,
    );
  }
  const saves = `The model saves ${formatMoney(own)}`;
  if (!beatsBaselines) return say(`${saves}, which does not beat "${rival.name}" (${formatMoney(rivalMerit)}).`);
  const [leastLead] = savingInterval(truth, checkCost, flagged, rival.flagged);
  const lead =
    rivalMerit > 0
      ? `, which is ${formatMoney(own - rivalMerit)} more than "${rival.name}"`
      : ', and no baseline saves anything';
  return say(`${saves}${lead}.${leastLead > 0 ? '' : ' That lead is within chance on so few frauds.'}`);
}
