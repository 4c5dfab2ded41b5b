import { extent, gather, indexesWhere } from '../../core/arrays.js';
import type { Context } from '../../core/context.js';
import { formatDuration, fromMilliseconds } from '../../core/time.js';
import { countOf, formatShare } from '../../core/wording.js';
import { featureNames } from '../../features/encoder.js';
import { type Model, scorerFor } from '../../methods/scorers.js';
import { treeRules } from '../../methods/trees/rules.js';
import { scoreHistogram } from '../../metrics/curves.js';
import { weightsOf } from '../../metrics/outcomes.js';
import { precisionArea, rankingCurve, rocArea } from '../../metrics/ranking.js';
import { scoreRows } from '../../model/batch.js';
import { openRows } from '../../training/evaluation/decide-rows.js';
import type { Evaluation } from '../../training/evaluation/evaluation.js';
import { scaleOf } from '../../training/recipe.js';
import { finish } from '../../training/selection.js';
import { findRateShift, repeatedRows } from '../../training/study/leak-audit.js';
import { learnableRows } from '../../training/study/split.js';
import type { Study } from '../../training/study/study.js';
import { countFrauds, drawnOf, truthOf } from '../../training/study/transactions.js';
import type { Trained } from '../../training/train.js';
import { type Detection, type MethodSummary, PARTS, type Part, type PartSummary } from './detection.js';

type StudyFigures = 'roles' | 'timeUnit' | 'split' | 'trueFraudRate' | 'genuineWeight' | 'scoreHistogram';

export function describeStudy(
  study: Study,
  scores: Float64Array,
  parts: readonly PartSummary[],
): Pick<Detection, StudyFigures> {
  const { transactions, split } = study;
  const { schema, labels, timeUnit, trueFraudRate, genuineWeight } = transactions;
  const labelDelay = split.labelDelay === undefined ? undefined : formatDuration(split.labelDelay);
  return {
    roles: schema.roles,
    timeUnit,
    split: { kind: split.kind, inSample: split.kind === 'none', parts, labelDelay },
    trueFraudRate,
    genuineWeight,
    scoreHistogram: labels
      ? scoreHistogram(gather(scores, split.test), truthOf(transactions, split.test).y)
      : scoreHistogram(gather(scores, openRows(study))),
  };
}

/** For each row of the table, its place in `PARTS`. */
export function partsOfRows({ transactions, split }: Study): Uint8Array {
  const parts = new Uint8Array(transactions.table.rows);
  const { train, validation, test, unlabelled } = split;
  for (const [part, rows] of Object.entries(
    split.kind === 'none' ? { all: transactions.rows } : { train, validation, test, unlabelled },
  )) {
    const code = PARTS.indexOf(part as Part);
    for (let at = 0; at < rows.length; at++) parts[rows[at]] = code;
  }
  return parts;
}

export function summariseParts({ transactions }: Study, parts: Uint8Array): PartSummary[] {
  const { labels, times, timeUnit } = transactions;
  return [...PARTS.slice(1), PARTS[0]].flatMap((part) => {
    const code = PARTS.indexOf(part);
    if (!parts.includes(code)) return [];
    const rows = indexesWhere(parts.length, (row) => parts[row] === code);
    const [first, last] = times
      ? extent(gather(times, rows))
          .filter(Number.isFinite)
          .map((time) => fromMilliseconds(time, timeUnit))
      : [];
    return {
      part,
      rows: rows.length,
      frauds: labels && part !== 'unlabelled' ? countFrauds(labels, rows) : undefined,
      first,
      last,
    };
  });
}

export function describeModel({ model, flag }: Trained): Pick<Detection, 'features' | 'method' | 'flag' | 'policy'> {
  const scorer = scorerFor(model.method.kind);
  const method = {
    kind: model.method.kind,
    facts: scorer.facts?.(model.method) ?? {},
    rowsHeld: scorer.rowsHeld?.(model.method) ?? 0,
  };
  const features = featureNames(model.encoder);
  const levels = model.encoder.map((encoding) =>
    encoding.kind === 'code' ? [...encoding.levels, '(other)'] : undefined,
  );
  const rules =
    method.kind === 'tree'
      ? treeRules(model.method as Extract<Model, { kind: 'tree' }>, { features, levels })
      : undefined;
  return { features, method: { ...method, rules }, flag, policy: model.policy };
}

/** Only methods that the user named all meet the test rows. Of our own candidates, only the winner does. */
export async function compareMethods(
  study: Study,
  { candidates, chosen }: Trained,
  isNamed: boolean,
  evaluation: Evaluation | undefined,
  context: Context,
): Promise<MethodSummary[]> {
  const summaries: MethodSummary[] = [];
  const { rocAuc, averagePrecision } = evaluation ?? {};
  for (const candidate of candidates) {
    let test: MethodSummary['test'];
    if (rocAuc !== undefined && averagePrecision !== undefined) {
      if (candidate === chosen) test = { rocAuc, averagePrecision };
      else if (isNamed) {
        const truth = truthOf(study.transactions, study.split.test);
        const scores = await scoreRows(
          await finish(candidate, study, context),
          study.material,
          study.split.test,
          context,
        );
        const curve = rankingCurve(truth.y, scores, weightsOf(truth));
        test = { rocAuc: rocArea(curve), averagePrecision: precisionArea(curve) };
      }
    }
    const { kind, ...options } = candidate.recipe.method;
    const figures = { fitSeconds: candidate.seconds, validationAveragePrecision: candidate.averagePrecision, test };
    summaries.push({ kind, options, scale: scaleOf(candidate.recipe), isChosen: candidate === chosen, ...figures });
  }
  return summaries;
}

const STRONGEST_COLUMNS = 10;
/** A few payments always match an earlier one by chance, which is worth a figure and not a warning. */
const CHANCE_REPEATS = 0.005;

export function auditSplit({ transactions, split, strengths }: Study, { warn }: Context): Detection['audit'] {
  const columns = strengths.slice(0, STRONGEST_COLUMNS);
  const { labels, table, schema } = transactions;
  if (!labels || split.kind === 'none') return { columns, repeatedTestRows: 0 };
  const learned = learnableRows(split);
  const { features, entities, time } = schema.roles;
  // Across a split by time no two rows share a time, so there the other columns alone must match.
  const compared = [
    ...new Set([...features, ...entities, ...(time === undefined || split.kind === 'time' ? [] : [time])]),
  ];
  const repeated = repeatedRows(table, compared, learned, split.test);
  const repeatedTestRows = repeated.length;
  if (
    repeatedTestRows > CHANCE_REPEATS * split.test.length ||
    countFrauds(labels, repeated) > CHANCE_REPEATS * countFrauds(labels, split.test)
  ) {
    const share = formatShare(repeatedTestRows / split.test.length);
    warn(
      `${countOf(repeatedTestRows, 'test row')} (${share}) duplicate a training row. If they are the same payments, the figures flatter.`,
    );
  }
  const [before, after] = [learned, split.test].map((rows) => drawnOf(rows, transactions));
  const rateShift = findRateShift(labels, before, after);
  if (rateShift) {
    warn(
      `The fraud rate shifts from ${formatShare(rateShift.before)} in training to ${formatShare(rateShift.after)} in the test rows, so probabilities may be off.`,
    );
  }
  return { columns, repeatedTestRows, rateShift };
}
