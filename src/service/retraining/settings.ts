import { formatDuration } from '../../core/time.js';
import type { GivenPolicy } from '../../decisions/given-policy.js';
import { costsOf } from '../../decisions/policy.js';
import { DEFAULT_WINDOWS } from '../../features/history/plan.js';
import { methods } from '../../methods/registry.js';
import type { FraudModel, Setup } from '../../model/model.js';
import { LABEL_FREE_DEFAULT } from '../../training/label-free-default.js';
import { rulesNaming } from '../policy/safeguards.js';
import { givenOver, type PolicyVersion, rulesOf, termsStatedBy } from '../policy/versions.js';
import type { StoreLayout } from '../store/models/layouts.js';

type Settings = Readonly<Record<string, unknown>>;

/** These go with one method, and may mean nothing to another. */
const OF_THE_METHOD = ['set', 'resample', 'classWeight', 'genuineOnly', 'segment', 'scale'];

export const SETTINGS_UNKNOWN =
  'The model in service does not record its settings, so its method, windows, columns and policy are read from it. If it was trained with --set, --resample, --flag or the like, give those again.';

/** The options with which `detect` makes this model again from the store's export. Those `given` win. */
export function settingsOf(
  model: FraudModel,
  layout: StoreLayout,
  ignored: readonly string[],
  given: Settings,
): Settings {
  const own = Object.entries(model.training?.settings ?? settingsShownBy(model));
  const { entities } = model.roles;
  // Checkout need not send what only the policy names, so no model may come to need it.
  const added = layout.columns.filter(({ name }) => !model.columns.some((column) => column.name === name));
  // Beside --features, a time that is named is learned from too.
  const leavesTimeOut =
    model.training?.settings.features && !model.encoder.some(({ column }) => column === model.roles.time);
  return {
    ...(leavesTimeOut ? { time: undefined } : {}),
    entity: entities.length > 0 ? entities : 'none',
    ignore: [...ignored, ...added.map(({ name }) => name)],
    ...Object.fromEntries(own.filter(([name]) => given.method === undefined || !OF_THE_METHOD.includes(name))),
    ...given,
  };
}

/** As much as a model of format 1 shows. One that was made for want of labels leaves the choice open again. */
function settingsShownBy({ method: { kind }, history, roles }: FraudModel): Settings {
  const isNamed = kind !== LABEL_FREE_DEFAULT.method.kind && methods.some((method) => method.kind === kind);
  const windows = [...new Set(history?.features.flatMap(({ window }) => window ?? []))].sort((a, b) => a - b);
  return {
    ...(isNamed && { method: kind }),
    ...(windows.some((window) => !DEFAULT_WINDOWS.includes(window)) && { windows: windows.map(formatDuration) }),
    ...(roles.entities.length > 0 && !history?.features.length && { history: false }),
  };
}

/** A model that reads from an export when labels became known just as the candidate does, so that neither learns sooner. */
export function withLabelTimesOf({ columns, roles: { labelTime } }: FraudModel, model: FraudModel): FraudModel {
  const others = model.columns.filter(({ name }) => name !== labelTime);
  const own = columns.filter(({ name }) => name === labelTime);
  return { ...model, columns: [...others, ...own], roles: { ...model.roles, labelTime } };
}

/** The policy in force, for the candidate to carry. The safeguards stay the service's own. */
export function policyToCarry({ policy }: Setup, version: PolicyVersion, { lists }: GivenPolicy): GivenPolicy {
  const { dailyCapacity, letThrough } = policy;
  const rules = rulesOf(version);
  const named = Object.entries(lists ?? {}).filter(([name]) => rulesNaming(name, rules).length > 0);
  const statedCosts = givenOver(undefined, version).costs ?? termsStatedBy({ policy }).costs;
  return {
    ...(statedCosts && { costs: costsOf(policy) }),
    ...(dailyCapacity && { capacity: Math.ceil(dailyCapacity) }),
    ...(letThrough && { letThrough }),
    ...(named.length > 0 && { lists: Object.fromEntries(named) }),
    rules,
  };
}
