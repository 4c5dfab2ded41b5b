import { setImmediate } from 'node:timers/promises';
import type { Action } from '../../decisions/actions.js';
import { chooser } from '../../decisions/choice.js';
import { costsOf, DailyChecks, lossOf } from '../../decisions/policy.js';
import { numberIn } from '../../decisions/reasons.js';
import { differenceOf, effectOfEachRule } from '../../decisions/rules/effects.js';
import { type CompiledRules, compileRules } from '../../decisions/rules/rules.js';
import { type Decision, withScore } from '../../engine/decide.js';
import { turnsGenuine } from '../../engine/labels.js';
import type { ReadValue } from '../../features/encode.js';
import { markOf, outcomeOfActions } from '../../metrics/action-tally.js';
import { ruleFields } from '../../model/columns.js';
import type { Setup } from '../../model/model.js';
import type { StoredPayment } from '../history/walk.js';
import { labelName } from '../store/labels/read.js';
import { shownId } from '../store/payments/bodies.js';
import { withoutSeals } from '../store/privacy/sealing.js';
import type { PolicyReplay } from './shapes.js';

const MOST_EXAMPLES = 20;
const [ALLOW, REVIEW] = [markOf('allow'), markOf('review')];

/** A payment that a rule or the model acts on. It holds enough to be decided again under other rules, with no history. */
interface Candidate {
  /** Its place among the priced payments, if it is one. */
  readonly row: number | undefined;
  readonly time: number;
  /** The places of the rules that hold for it. */
  readonly matched: readonly number[];
  /** The marks of the model's own action, while there is capacity and once there is none. */
  readonly own: number;
  readonly overflow: number;
}

/** Sets a replay's decisions against those that were made, and prices them. */
export class ReplayTally {
  private readonly counts = { payments: 0, frauds: 0, unsettled: 0, changed: 0 };
  private readonly changes = new Map<string, PolicyReplay['changes'][number]>();
  private readonly examples: PolicyReplay['examples'] = [];
  private readonly priced: Record<'labels' | 'losses' | 'before' | 'after', number[]>;
  private readonly candidates: Candidate[] = [];
  private readonly decided = new Map<string | undefined, number>();
  private readonly matched: number[];
  private readonly rules: CompiledRules;
  private readonly chooser: ReturnType<typeof chooser>;

  constructor(
    private readonly setup: Setup,
    private readonly now: number,
  ) {
    this.priced = { labels: [], losses: [], before: [], after: [] };
    this.matched = setup.rules.map(() => 0);
    this.rules = compileRules(setup.rules, ruleFields(setup), setup.lists);
    this.chooser = chooser(setup.policy);
  }

  /** `done` is the action to set the decision against. */
  add(stored: StoredPayment, done: Action, decision: Decision, read: ReadValue): void {
    const { counts, priced, setup, decided } = this;
    const { row, label } = stored;
    const amount = numberIn(read, setup.roles.amount);
    const loss = Number.isNaN(amount) ? setup.policy.typicalLoss : lossOf(amount, setup.policy.spendingSign);
    // Nobody knows what a blocked payment would have cost.
    const isPriced = label !== null || turnsGenuine(row.action);
    counts.payments++;
    counts.frauds += label ?? 0;
    if (label === null && (!isPriced || row.time + setup.labelDelay > this.now)) counts.unsettled++;
    decided.set(decision.rule, (decided.get(decision.rule) ?? 0) + 1);
    this.noteChange(stored, done, decision, loss);
    this.noteCandidate(isPriced ? priced.labels.length : undefined, row.time, decision, read);
    if (!isPriced) return;
    priced.labels.push(label ?? 0);
    priced.losses.push(loss);
    priced.before.push(markOf(done));
    priced.after.push(markOf(decision.action));
  }

  async result(): Promise<PolicyReplay> {
    const { setup, priced } = this;
    const losses = setup.roles.amount === undefined ? undefined : Float64Array.from(priced.losses);
    const truth = { y: Uint8Array.from(priced.labels), losses };
    const price = (marks: ArrayLike<number>) => outcomeOfActions(truth, marks, costsOf(setup.policy));
    const rules = setup.rules.map((rule, place) => ({ ...rule, place }));
    const under = (some: readonly (typeof rules)[number][]) => setImmediate(price(this.marksUnder(some)));
    const effects = await effectOfEachRule(rules, await under(rules), under);
    return {
      ...this.counts,
      changes: [...this.changes.values()],
      examples: this.examples.toReversed(),
      difference: differenceOf(price(priced.after), price(priced.before)),
      rules: rules.map(({ name, watch = false, place }) => ({
        name,
        watch,
        matched: this.matched[place],
        decided: this.decided.get(name) ?? 0,
        ...effects[place],
      })),
    };
  }

  private noteChange(
    { row, body, label }: StoredPayment,
    from: Action,
    { action: to, rule }: Decision,
    loss: number,
  ): void {
    if (from === to) return;
    this.counts.changed++;
    const change = this.changes.get(from + to) ?? { from, to, payments: 0, frauds: 0, amount: 0 };
    this.changes.set(from + to, change);
    change.payments++;
    change.frauds += label ?? 0;
    change.amount += loss;
    const id = withoutSeals(shownId(row, body, this.setup));
    const example = { sequence: row.sequence, id, from, to, rule, label: labelName(label) };
    if (this.examples.push(example) > MOST_EXAMPLES) this.examples.shift();
  }

  private noteCandidate(row: number | undefined, time: number, decision: Decision, read: ReadValue): void {
    const { score, probability, urgency } = decision;
    this.rules.apply(withScore(read, score, probability), time);
    const matched: number[] = [];
    for (let place = 0; place < this.matched.length; place++) if (this.rules.holds(place)) matched.push(place);
    for (const place of matched) this.matched[place]++;
    const amount = numberIn(read, this.setup.roles.amount);
    const markWith = (hasCapacity: boolean) => markOf(this.chooser.actionOf(urgency, probability, amount, hasCapacity));
    const own = markWith(true);
    if (own !== ALLOW || matched.length > 0)
      this.candidates.push({ row, time, matched, own, overflow: markWith(false) });
  }

  private marksUnder(rules: readonly (Setup['rules'][number] & { place: number })[]): Uint8Array {
    const { dailyCapacity = Number.POSITIVE_INFINITY } = this.setup.policy;
    const ruled = new Map(rules.flatMap(({ place, action, watch }) => (watch ? [] : [[place, markOf(action)]])));
    const marks = new Uint8Array(this.priced.labels.length).fill(ALLOW);
    const checks = new DailyChecks();
    for (const { row, time, matched, own, overflow } of this.candidates) {
      const byRule = ruled.get(matched.find((place) => ruled.has(place)) ?? -1);
      const mark = byRule ?? (checks.usedOn(time) < dailyCapacity ? own : overflow);
      if (byRule === undefined && mark === REVIEW) checks.take(time);
      if (row !== undefined) marks[row] = mark;
    }
    return marks;
  }
}
