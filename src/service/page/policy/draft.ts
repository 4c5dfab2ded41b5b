import type { PolicyChange, ShownPolicy } from '../../policy/shapes.js';
import type { Holder } from '../../store/tokens.js';
import { call, type Failure } from '../api.js';
import { save } from '../saving.js';
import { shared } from '../shared.js';

/** It outlives the screen, so that an editor can look at a payment or a list and come back. */
export const draft = shared<ShownPolicy | undefined>(undefined);

/** The version that was last saved from here, which a slow refresh may not have brought yet. */
export const lastSaved = shared<ShownPolicy | undefined>(undefined);

export const isBeingSaved = shared(false);

export interface Editing {
  readonly policy: ShownPolicy;
  edit(changes: Partial<ShownPolicy>): void;
}

addEventListener('beforeunload', (event) => draft.get() && event.preventDefault());

/** Makes the version after `version`. A repeat is refused as stale, and then the versions say whose change it was. */
function makeVersion(version: number, { name }: Holder, request: () => Promise<unknown>): () => Promise<void> {
  let attempts = 0;
  return async () => {
    attempts++;
    await request().catch(async (failure: Failure) => {
      if (failure.status !== 409 || attempts === 1) throw failure;
      const [next] = await call<PolicyChange[]>(`v1/policy/versions?limit=1&before=${version + 2}`);
      if (next.actor !== name) throw failure;
    });
  };
}

export async function storePolicy(policy: ShownPolicy, holder: Holder): Promise<void> {
  const make = makeVersion(policy.version, holder, () => call('v1/policy', policy, 'PUT'));
  async function send() {
    await make();
    const [version, edited] = [policy.version + 1, draft.get()];
    lastSaved.set({ ...policy, version });
    // What was typed meanwhile is a draft of the next version.
    if (edited?.version === policy.version) draft.set(edited === policy ? undefined : { ...edited, version });
    return { text: 'Saved the policy. It holds from the next payment.' };
  }
  isBeingSaved.set(true);
  await save({ what: 'the policy', link: '#/policy', send });
  isBeingSaved.set(false);
}

export function restorePolicy(version: number, to: number, holder: Holder): Promise<void> {
  const make = makeVersion(version, holder, () => call('v1/policy/restore', { version, to }));
  const send = () => make().then(() => ({ text: `Went back to version ${to} of the policy.` }));
  return save({ what: `the return to version ${to}`, link: '#/policy', send });
}
