import { useEffect, useState } from 'preact/hooks';
import type { PolicyReplay, ShownPolicy } from '../../policy/shapes.js';
import type { Holder } from '../../store/tokens.js';
import { useFetched } from '../fetching.js';
import { Card, Heading } from '../parts/layout.js';
import { Loaded } from '../parts/loaded.js';
import { draft, isBeingSaved, lastSaved, storePolicy } from '../policy/draft.js';
import { ReplayView } from '../policy/replay.js';
import { placeOfFault, Rules } from '../policy/rules.js';
import { Settings } from '../policy/settings.js';
import { Versions } from '../policy/versions.js';

const TYPING_PAUSE_MS = 400;

export function PolicyScreen({ holder }: { holder: Holder }) {
  const stored = useFetched<ShownPolicy>('v1/policy', { on: 'poll' });
  const saved = lastSaved.use();
  const latest = (policy: ShownPolicy) => (saved && saved.version > policy.version ? saved : policy);
  return <Loaded from={stored}>{(policy) => <Editor stored={latest(policy)} holder={holder} />}</Loaded>;
}

function Editor({ stored, holder }: { stored: ShownPolicy; holder: Holder }) {
  const [edited, isSaving] = [draft.use(), isBeingSaved.use()];
  const policy = edited ?? stored;
  const edit = (changes: Partial<ShownPolicy>) => draft.set({ ...policy, ...changes });
  const [checked, check] = useState<ShownPolicy>();
  const [tried, tryOut] = useState<ShownPolicy>();
  useEffect(() => {
    const timer = setTimeout(check, TYPING_PAUSE_MS, edited);
    return () => clearTimeout(timer);
  }, [edited]);
  const isTried = JSON.stringify(tried) === JSON.stringify(policy);
  const trial = useFetched(edited && checked && 'v1/policy/replay', { body: { policy: checked, payments: 1 } });
  const replay = useFetched<PolicyReplay>(isTried ? 'v1/policy/replay' : undefined, {
    on: 'erasure',
    body: { policy: tried },
  });
  const fault = [trial, replay].find(({ failure }) => failure?.status === 400)?.failure;
  const isStale = !isSaving && policy.version < stored.version;
  const isAdmin = holder.role === 'admin';

  return (
    <>
      <Heading
        title="Policy"
        about={`Version ${stored.version} is in force.${isAdmin ? '' : ' You can try a draft, and an admin can save one.'}`}
      />
      {isStale && (
        <p class="banner amber" role="status">
          Version {stored.version} was saved while you edited version {policy.version}, so your draft cannot be saved.
          Copy what you need, and discard it.
        </p>
      )}
      <div class="policy">
        <div class="stack">
          <Rules policy={policy} edit={edit} fault={fault} />
          <Settings policy={policy} edit={edit} />
        </div>
        <div class="stack">
          <Card title={edited ? 'Your draft' : 'Replay'} about={edited && 'Not saved'}>
            {fault ? (
              <p class="problem" role="alert">
                {placeOfFault(fault, policy.rules) < 0
                  ? `${fault.message} ${fault.details.hint ?? ''}`
                  : 'Fix the marked rule.'}
              </p>
            ) : isTried ? (
              <Loaded from={replay}>{(result) => <ReplayView replay={result} />}</Loaded>
            ) : (
              <p class="quiet">
                A replay tests the policy on past payments. It shows what would change, and what each rule saves.
                {edited && ' Replay your draft to be able to save it.'}
              </p>
            )}
            <div class="line end">
              {edited && (
                <button type="button" disabled={isSaving} onClick={() => draft.set(undefined)}>
                  Discard
                </button>
              )}
              {!isTried && (
                <button type="button" class="primary" disabled={Boolean(fault)} onClick={() => tryOut(policy)}>
                  Replay
                </button>
              )}
              {isTried && edited && isAdmin && (
                <button
                  type="button"
                  class="primary"
                  disabled={Boolean(fault) || isStale || isSaving || !(replay.data ?? replay.failure)}
                  onClick={() => storePolicy(edited, holder)}
                >
                  Save as version {policy.version + 1}
                </button>
              )}
            </div>
          </Card>
          <Versions current={stored.version} holder={holder} />
        </div>
      </div>
    </>
  );
}
