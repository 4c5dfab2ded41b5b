import { setImmediate } from 'node:timers/promises';
import { Turns } from '../../core/turns.js';
import type { GivenPolicy } from '../../decisions/given-policy.js';
import { DailyChecks } from '../../decisions/policy.js';
import { compileRules } from '../../decisions/rules/rules.js';
import { type Decision, decider, takesCheck } from '../../engine/decide.js';
import { featureReader, scoringOf } from '../../engine/live.js';
import type { ReadValue } from '../../features/encode.js';
import { featureName } from '../../features/history/measures.js';
import { ruleFields } from '../../model/columns.js';
import type { Setup } from '../../model/model.js';
import { withRuleNeeds } from '../../model/setup.js';
import { decisionOf } from '../decisions/stored-decision.js';
import { latestStretch, walk } from '../history/walk.js';
import { PastLists } from '../lists/past-lists.js';
import type { Service } from '../service.js';
import { REPORTED_CARDS } from '../store/labels/reported-cards.js';
import { SLICE_ROWS } from '../store/pacing.js';
import { paymentsAfter, presentTime } from '../store/payments/payments.js';
import { draftOf } from './drafts.js';
import type { ListEdit } from './own-lists.js';
import { ReplayTally } from './replay-tally.js';
import { rulesNaming } from './safeguards.js';
import { setupUnder } from './setup.js';
import type { PolicyReplay } from './shapes.js';
import { latestPolicy, type PolicyVersion, policyAt } from './versions.js';

/** One at a time, so that a decision never waits for more than one slice. */
const replays = new Turns();

/** A policy, with the lists that it reads as they were. */
interface PastPolicy {
  readonly setup: Setup;
  readonly lists: PastLists;
}

interface ReplayPlan {
  readonly tried: PastPolicy;
  /** Says what was done where a payment was loaded as history. Else all that is in force would count as a change. */
  readonly inForce?: PastPolicy;
  /** The lists that are to be as they were at each payment. */
  readonly rewound: readonly string[];
  /** Limits the replay to this version's own decisions, and has them scored anew. */
  readonly version?: number;
}

function pastPolicy(
  { store, served, inService }: Service,
  policy: PolicyVersion,
  edits: readonly ListEdit[] = [],
): PastPolicy {
  const lists = new PastLists(store, inService.lists, edits);
  return { setup: setupUnder(served.file?.model, policy, lists).setup, lists };
}

/** What a draft would have made of the latest payments. A list that no rule in force names is taken as it is today. */
export async function replayDraft(service: Service, policy: GivenPolicy, payments: number): Promise<PolicyReplay> {
  const { store, served, inService } = service;
  const latest = await latestPolicy(store);
  const { next, edits } = draftOf(store, latest, policy, served.file?.model, 'edit');
  const [tried, inForce] = [pastPolicy(service, next, await edits()), pastPolicy(service, latest)];
  const named = inService.lists.names.filter((name) => rulesNaming(name, served.model.rules).length > 0);
  return replays.take(() => replay(service, { tried, inForce, rewound: [...named, REPORTED_CARDS] }, payments));
}

/** Decides again what one version decided with the model in service. Nothing should change. */
export async function replayVersion(service: Service, version: number, payments: number): Promise<PolicyReplay> {
  const [policy] = await policyAt(service.store, version);
  const plan = { tried: pastPolicy(service, policy), rewound: service.inService.lists.names, version };
  return replays.take(() => replay(service, plan, payments));
}

/** History follows what was really done, so a stored score still stands. */
async function replay({ store, served }: Service, plan: ReplayPlan, payments: number): Promise<PolicyReplay> {
  const { tried, version } = plan;
  const stretch = await latestStretch(store.db, payments, served.id);
  const keepsScores = stretch.isScored && version === undefined;
  // Payments that all have scores were all decided.
  const inForce = keepsScores ? undefined : plan.inForce;
  const setup = keepsScores ? withRulesFeatures(tried.setup) : withNeedsOf(inForce?.setup, tried.setup);
  const [measure, checks] = [featureReader(setup), new DailyChecks()];
  const [decide, decideInForce] = [deciderInTurn(setup, checks), inForce && deciderInTurn(inForce.setup)];
  const scoring = keepsScores ? undefined : scoringOf(setup);
  const tally = new ReplayTally(setup, await presentTime(store.db));
  const [first] = await paymentsAfter(store.db, stretch.first - 1, 1);
  const firstRevision = decisionOf(first)?.listRevision ?? 0;
  const allLists = inForce ? [tried.lists, inForce.lists] : [tried.lists];
  for (const lists of allLists) {
    await lists.rewind(plan.rewound, firstRevision);
    while (lists.moveTo(firstRevision, SLICE_ROWS)) await setImmediate();
  }
  await walk(store.db, setup, stretch, (stored) => {
    const { time } = stored.row;
    const was = decisionOf(stored.row);
    for (const lists of allLists) lists.moveTo(was?.listRevision ?? 0);
    if (version !== undefined && (was?.policy !== version || was.model !== served.id)) {
      if (was && takesCheck(was)) checks.take(time);
      return;
    }
    const { features, read } = measure(stored.read, stored.payment, stored.history);
    const score = scoring?.score(stored.read, features) ?? was?.score ?? 0;
    const done = stored.row.action ?? decideInForce?.(score, read, time).action ?? 'allow';
    tally.add(stored, done, decide(score, read, time), read);
  });
  return tally.result();
}

/** Returns a function that decides payments one after another, each with what is left of its day's capacity. */
function deciderInTurn(setup: Setup, checks = new DailyChecks()) {
  const decide = decider(setup);
  return (score: number, read: ReadValue, time: number): Decision => {
    const decision = decide(score, read, checks.usedOn(time));
    if (takesCheck(decision)) checks.take(time);
    return decision;
  };
}

/** A setup that also has the fields and history features which another's rules read. */
function withNeedsOf(other: Setup | undefined, setup: Setup): Setup {
  if (!other) return setup;
  const lacking = other.columns.filter(({ name }) => !setup.columns.some((column) => column.name === name));
  const lists = new Map([...(other.lists ?? []), ...(setup.lists ?? [])]);
  const compared = other.rules.map(({ when }) => when);
  return withRuleNeeds({ ...setup, columns: [...setup.columns, ...lacking], lists }, { newKinds: [], compared });
}

/** Without the model's features, there is less to measure and mostly a far shorter past to read. */
function withRulesFeatures(setup: Setup): Setup {
  const { history, rules, lists } = setup;
  const { uses } = compileRules(rules, ruleFields(setup), lists);
  const features = history?.features.filter((feature) => uses.includes(featureName(feature))) ?? [];
  return { ...setup, history: history && { ...history, features } };
}
