import { gather } from '../../core/arrays.js';
import { probabilityOf } from '../../decisions/calibration.js';
import { costsOf } from '../../decisions/policy.js';
import { asReviewed, outcomeOfActions } from '../../metrics/action-tally.js';
import type { Costs } from '../../metrics/costs.js';
import { type CalibrationPoint, calibrationPoints, type RankingPoint, rankingPoints } from '../../metrics/curves.js';
import { savingInterval } from '../../metrics/intervals.js';
import { curveOf, type Outcome } from '../../metrics/outcomes.js';
import { cheapestThreshold, precisionOfTop, reaching } from '../../metrics/thresholds.js';
import type { SplitDataset } from '../dataset/dataset.js';
import { testTruthOf } from '../dataset/groups.js';
import { truthOf } from '../dataset/transactions.js';
import type { Trained } from '../train.js';
import { cheapestAt } from './amount-rule.js';
import { type BaselineRanking, baselineRanking, rankingVerdict } from './baseline-ranking.js';
import { type Baseline, plainBaselines } from './baselines.js';
import { amountChoices, type CostCurves, costCurves } from './cost-curves.js';
import { labelledPartCaveat } from './labelled-part.js';
import type { ModelOutcomes } from './model-alone.js';
import { rulesVerdict } from './model-alone.js';
import { chanceText, type RankingFigures, rankingFigures } from './ranking-figures.js';
import { paceOf, type Saving } from './saving.js';
import { compareWithRivals } from './verdict.js';

/** How the model did on the test rows. With a true fraud rate, every figure is weighted to it. */
export interface Evaluation extends RankingFigures, ModelOutcomes {
  readonly rows: number;
  readonly precisionAtK: readonly { k: number; precision: number }[];
  /** Present where there are amounts. */
  readonly saving?: Saving;
  /** The best single threshold on the score, as chosen on the validation rows. */
  readonly cheapestThreshold?: { threshold: number; outcome: Outcome };
  readonly baselines: readonly { kind: Baseline['kind']; name: string; outcome: Outcome }[];
  /** Present where --baseline is a column of scores. */
  readonly baselineRanking?: BaselineRanking;
  /** Whether the model beats the best baseline: by money, or by F1 where there are no amounts. */
  readonly beatsBaselines: boolean;
  /** The same in a sentence, with what qualifies it. */
  readonly verdict: string;
  /** Set where the labelled rows are no fair sample of the file. The saving then has no pace. */
  readonly caveat?: string;
  readonly curves: {
    readonly ranking: readonly RankingPoint[];
    readonly calibration: readonly CalibrationPoint[];
    readonly cost: CostCurves;
  };
}

const TOP_COUNTS = [10, 100, 1000];

/** What the test rows' decisions cost, beside the baselines'. `amount` is the curve that the best amount rule lies on. */
export function priceDecisions(
  dataset: SplitDataset,
  costs: Costs,
  marks: Uint8Array,
  rivals: readonly Baseline[],
  marksAlone?: Uint8Array,
) {
  const truth = truthOf(dataset.transactions, dataset.split.test);
  const priced = (some: Uint8Array): Outcome => outcomeOfActions(truth, some, costs);
  const amount = amountChoices(dataset, costs);
  const all = [...plainBaselines(truth, cheapestAt(amount, costs.check)?.threshold), ...rivals];
  const judged = all.map((rival) => ({ ...rival, outcome: priced(rival.flagged) }));
  const baselines = judged.map(({ kind, name, outcome }) => ({ kind, name, outcome }));
  return { outcome: priced(marks), modelAlone: marksAlone && priced(marksAlone), judged, baselines, amount };
}

/** `scores` is by index in the table, and the marks of actions have an entry for each test row. */
export function evaluate(
  dataset: SplitDataset,
  trained: Trained,
  scores: Float64Array,
  marks: Uint8Array,
  rivals: readonly Baseline[],
  marksAlone?: Uint8Array,
): Evaluation {
  const { transactions, split } = dataset;
  const { calibrationSet, model } = trained;
  const { checkCost } = model.policy;
  const truth = testTruthOf(transactions, split.test);
  const costs = costsOf(model.policy);
  const priced = (some: Uint8Array): Outcome => outcomeOfActions(truth, some, costs);
  const tested = gather(scores, split.test);
  const curve = curveOf(truth, tested);
  const ranking = rankingFigures(truth, tested, curve);
  const { outcome, modelAlone, judged, baselines, amount } = priceDecisions(dataset, costs, marks, rivals, marksAlone);
  const threshold =
    calibrationSet.truth &&
    cheapestThreshold(asReviewed(calibrationSet.truth, costs), calibrationSet.scores, checkCost);
  const { calibration } = model;
  const probabilities = calibration && tested.map((score) => probabilityOf(calibration, score));
  const { beatsBaselines, verdict } = compareWithRivals(truth, costs, { marks, outcome }, judged);
  const rival = baselineRanking(truth, tested, ranking, rivals);
  const caveat = labelledPartCaveat(dataset);
  return {
    rows: split.test.length,
    ...ranking,
    precisionAtK: TOP_COUNTS.filter((k) => k <= tested.length).map((k) => ({
      k,
      precision: precisionOfTop(curve, k),
    })),
    outcome,
    modelAlone,
    saving: outcome.money && {
      total: outcome.money.saving,
      interval: savingInterval(truth, costs, marks),
      ...(!caveat && paceOf(outcome.money.saving, transactions, split.test)),
    },
    cheapestThreshold:
      threshold === undefined ? undefined : { threshold, outcome: priced(reaching(tested, threshold)) },
    baselines,
    baselineRanking: rival,
    beatsBaselines,
    verdict: [
      verdict + rulesVerdict({ outcome, modelAlone }),
      rival && rankingVerdict(rival),
      chanceText(ranking),
      caveat,
    ]
      .filter(Boolean)
      .join(' '),
    caveat,
    curves: {
      ranking: ranking.rocAuc === undefined ? [] : rankingPoints(curve),
      calibration: probabilities ? calibrationPoints(truth, probabilities) : [],
      cost: { ...costCurves(dataset, trained, tested), amount },
    },
  };
}
