import type { ColumnType } from '../core/schema.js';
import { probabilityOf } from '../decisions/calibration.js';
import { DailyChecks, urgencyOf } from '../decisions/policy.js';
import { numberIn } from '../decisions/reasons.js';
import { type Action, compileRules } from '../decisions/rules/rules.js';
import type { ReadValue } from '../features/encode.js';
import { historyFeatures } from '../features/history/plan.js';
import type { FraudModel } from './model.js';

export interface Verdict {
  readonly action: Action;
  /** Present where the model is calibrated. */
  readonly probability: number | undefined;
  /** What the policy held against its threshold. */
  readonly urgency: number;
  /** The rule that settled it, if one did. */
  readonly rule: string | undefined;
}

/** `read` gives the row's columns and history features by name. `weight` is how many checks the row stands for. */
export type Judge = (score: number, read: ReadValue, weight?: number) => Verdict;

/** What it takes to go from a score to an action. */
export type Decider = Pick<FraudModel, 'columns' | 'roles' | 'history' | 'calibration' | 'policy' | 'rules'>;

/** What a rule may mention. It never sees the label, or when that became known: a live payment has neither. */
export function ruleFields(
  { columns, roles, history }: Pick<Decider, 'columns' | 'roles' | 'history'>,
  hasProbability: boolean,
): ColumnType[] {
  const computed = [
    ...(history ? historyFeatures(history) : []).map(({ name }) => name),
    'score',
    ...(hasProbability ? ['probability'] : []),
  ];
  return [
    ...columns.filter(({ name }) => name !== roles.label && name !== roles.labelTime && !computed.includes(name)),
    ...computed.map((name) => ({ name, kind: 'number' as const })),
  ];
}

/** Adds the score and the probability to what a rule can read of a row. */
export function withScore(read: ReadValue, score: number, probability: number | undefined): ReadValue {
  return (name) => (name === 'score' ? score : name === 'probability' ? probability : read(name));
}

/** The one place where a score becomes an action. With a daily capacity, give it rows in time order. */
export function createJudge(
  model: Decider,
  dailyChecks = model.policy.dailyCapacity ? new DailyChecks(model.policy.dailyCapacity) : undefined,
): Judge {
  const { calibration, policy, roles } = model;
  const rules = model.rules.length > 0 ? compileRules(model.rules, ruleFields(model, Boolean(calibration))) : undefined;
  return (score, read, weight) => {
    const probability = calibration && probabilityOf(calibration, score);
    const urgency = urgencyOf(policy, score, probability, policy.by === 'score' ? 0 : numberIn(read, roles.amount));
    const rule = rules?.apply(withScore(read, score, probability));
    if (rule) return { action: rule.action, probability, urgency, rule: rule.name };
    const isFlagged = urgency >= policy.threshold && (dailyChecks?.take(numberIn(read, roles.time), weight) ?? true);
    return { action: isFlagged ? 'review' : 'allow', probability, urgency, rule: undefined };
  };
}
