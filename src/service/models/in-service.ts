import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { InputError } from '../../core/errors.js';
import type { Run } from '../../core/run.js';
import { Turns } from '../../core/turns.js';
import type { GivenPolicy } from '../../decisions/given-policy.js';
import { FOLLOWED_PAYMENTS, RESUMING_PAYMENTS, WARMING_PAYMENTS } from '../history/warming.js';
import { HeldLists } from '../lists/held-lists.js';
import { draftFromFiles, draftOf } from '../policy/drafts.js';
import { cardColumnOf } from '../policy/safeguards.js';
import { latestPolicy, type PolicyDraft, type PolicyVersion, requireLatest, savePolicy } from '../policy/versions.js';
import { Refusal } from '../refusal.js';
import { searchedColumns } from '../review/search.js';
import { fileUnder } from '../store/entities/file-under.js';
import { type ChangeRequest, requireInService } from '../store/models/changes.js';
import { type ModelFile, saveModelFile, storedModel } from '../store/models/files.js';
import { recordLayout, recordModel } from '../store/models/layouts.js';
import { backfill } from '../store/payments/backfill.js';
import { readState, type StoreState, writeSetting } from '../store/settings.js';
import type { Store } from '../store/store.js';
import { ServedModel } from './served-model.js';
import { tryModel } from './trial.js';

/** How long a new policy waits for busy entities' history. After that, a payment waits for its own. */
const LONGEST_WARMING_MS = 500;

export interface ServedFiles {
  readonly model: ModelFile | undefined;
  readonly policy: GivenPolicy | undefined;
}

/** Reads the history of the entities that recur among so many of the latest payments. */
export type Warm = (served: ServedModel, payments: number, run: Run) => Promise<void>;

export interface FirstServed {
  readonly served: ServedModel;
  /** The store as it was before the lists were read. */
  readonly state: StoreState;
}

/** Checks the files against the store's policy, and reads the lists. Nothing is in force until they are given to `swap`. */
export async function firstServed(store: Store, files: ServedFiles): Promise<FirstServed> {
  const state = await readState(store, store.db);
  const lists = await new HeldLists(store).catchUp(store.db, state.listRevision ?? 0);
  const { next } = await draftFromFiles(store, files.model?.model, files.policy);
  const served = new ServedModel(store, files.model, next, lists);
  await prepareFor(store, served);
  return { served, state };
}

/**
 * What decides: a model, the store's latest policy, and its lists. Every change is written to the store, and each process
 * takes it from there in `refresh`, the one that wrote it included.
 */
export class InService {
  private readonly changes = new Turns();
  /** A version that this process's model cannot run, and a stored model that it cannot. Each is reported once. */
  private refused = 0;
  private refusedModel = '';

  readonly lists: HeldLists;
  served: ServedModel;
  private state: StoreState;

  constructor(
    readonly store: Store,
    private readonly log: Logger,
    private readonly warm: Warm,
    private readonly signal: AbortSignal,
    { served, state }: FirstServed,
  ) {
    [this.served, this.lists, this.state] = [served, served.lists, state];
  }

  /** Puts a model and a policy file in service. The old ones decide until these are ready, or if they fail. */
  async swap({ model, policy }: ServedFiles, request: ChangeRequest, run: Run): Promise<void> {
    const { store, lists } = this;
    const { actor, change, previous, forced, isTried } = request;
    const isNew = model !== undefined && model.id !== previous;
    const draftNow = () => draftFromFiles(store, model?.model, policy);
    const ready = new ServedModel(store, model, (await draftNow()).next, lists, this.served);
    if (isNew && !forced && !isTried) await tryModel(store, this.served, ready, change === 'rolled_back');
    if (isNew) await saveModelFile(store, model);
    const backfillRest = await this.makeReady(ready, run, actor === 'start' && !isNew);
    await this.changes.take(async () => {
      // A model that has lost a race must not leave its rules behind.
      const { model: current } = await readState(store, store.db);
      if (isNew && current !== model.id) requireInService(previous, current);
      // An editor, or a replica that starts with us, may have saved a version meanwhile.
      for (let draft = await draftNow(); draft.next !== draft.previous; draft = await draftNow()) {
        await this.save(draft, ready, actor).catch((error) => {
          if (!(error instanceof Refusal && error.status === 409)) throw error;
        });
      }
      await this.followLists();
      const next = this.under(await latestPolicy(store), ready);
      await recordModel(store, model, next.layout, request);
      await this.adopt(next, ready);
    });
    await backfillRest();
  }

  /** Takes up a model that another process has put in service. It must not overlap a `swap`. */
  async followModel(run: Run): Promise<void> {
    const { store, lists } = this;
    const { model: id, policyVersion } = await readState(store, store.db);
    const attempt = `${id} ${policyVersion}`;
    if (id === undefined || id === this.served.id || attempt === this.refusedModel) return;
    try {
      const file = await storedModel(store, id);
      await this.refresh();
      const ready = new ServedModel(store, file, await latestPolicy(store), lists);
      const backfillRest = await this.makeReady(ready, run);
      await this.changes.take(async () => this.adopt(this.under(await latestPolicy(store), ready), ready));
      await backfillRest();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.refusedModel = attempt;
      this.log.error({ err: error, model: id }, 'cannot run the stored model, so the old one stays');
    }
  }

  /** Whether these files would change nothing. */
  async hasInService({ model, policy }: ServedFiles): Promise<boolean> {
    if (model?.id !== this.served.file?.id) return false;
    const { next, previous } = await draftFromFiles(this.store, undefined, policy);
    return next === previous;
  }

  /** Saves a policy as the version after `version`, which must be the latest. It decides here when this resolves. */
  async edit(version: number, policy: GivenPolicy, actor: string, source: 'edit' | 'restore'): Promise<void> {
    await this.refresh();
    const previous = await latestPolicy(this.store);
    requireLatest(version, previous.version);
    const draft = await draftOf(this.store, previous, policy, this.served.file?.model, source);
    await this.save(draft, this.served, actor);
    await this.refresh();
  }

  /** Takes up what has changed in the store. */
  refresh(): Promise<void> {
    return this.changes.take(async () => {
      const { policyVersion = 0 } = await this.followLists();
      const { served } = this;
      const isCurrent = [served.policy.version, this.refused].includes(policyVersion);
      if (isCurrent && served.listNames.length === this.lists.names.length) return;
      const policy = isCurrent ? served.policy : await latestPolicy(this.store);
      try {
        await this.adopt(this.under(policy, served), served);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        this.refused = policy.version;
        this.log.error(
          { err: error, policy: policy.version },
          'the policy does not fit this model, so the old one stays',
        );
      }
    });
  }

  finish(): Promise<void> {
    return this.changes.finish();
  }

  /** The model of `served` under another version. It throws if the two do not fit. */
  under(policy: PolicyVersion, served = this.served): ServedModel {
    return new ServedModel(this.store, served.file, policy, this.lists, served);
  }

  /** Fills the store and the memory with the past that a model reads. Gives what to call once it decides. */
  private async makeReady(ready: ServedModel, run: Run, isResumed = false): Promise<() => Promise<unknown>> {
    const backfillRest = await backfill(this.store, ready.layout);
    await prepareFor(this.store, ready);
    // After a restart nothing decides meanwhile, so nothing is waited for. A payment reads what it still lacks.
    if (isResumed) void this.warm(ready, RESUMING_PAYMENTS, { signal: this.signal }).catch(() => {});
    // The second round reads what came during the first.
    else for (const payments of [WARMING_PAYMENTS, FOLLOWED_PAYMENTS]) await this.warm(ready, payments, run);
    return backfillRest;
  }

  /** The stored payments are filed under any new entity first, so that every process finds its history complete. */
  private async save(draft: PolicyDraft, served: ServedModel, actor: string): Promise<void> {
    const next = this.under(draft.next, served);
    await prepareFor(this.store, next);
    await savePolicy(this.store, draft, actor);
  }

  private async adopt(next: ServedModel, earlier: ServedModel): Promise<void> {
    const { store, served } = this;
    await prepareFor(store, next);
    if (next.cache !== earlier.cache) {
      const { signal } = this;
      const warming = this.warm(next, FOLLOWED_PAYMENTS, { signal });
      // What this leaves unread, a payment that needs it reads.
      void warming.then(() => this.warm(next, WARMING_PAYMENTS, { signal })).catch(() => {});
      await Promise.race([warming, sleep(LONGEST_WARMING_MS, undefined, { ref: false })]);
    }
    await recordLayout(store, next.id, next.layout);
    this.served = next;
    if (next.id !== served.id) this.log.info({ model: next.id, method: next.model.method?.kind }, 'serving model');
    if (next.policy.version !== served.policy.version) this.log.info({ policy: next.policy.version }, 'serving policy');
  }

  private async followLists(): Promise<StoreState> {
    const { store, lists, signal, state: before } = this;
    const state = await readState(store, store.db);
    const isStale = state.listsErasedAt !== before.listsErasedAt || state.incarnation !== before.incarnation;
    await lists[isStale ? 'renew' : 'catchUp'](store.db, state.listRevision ?? 0, signal);
    this.state = state;
    return state;
  }
}

async function prepareFor(store: Store, { model, entityColumns }: ServedModel): Promise<void> {
  await fileUnder(store, [...new Set([...entityColumns, ...searchedColumns(model)])]);
  const card = cardColumnOf(model);
  if (card === undefined || card === (await readState(store, store.db)).cardColumn) return;
  await store.write('all', (db) => writeSetting(db, 'cardColumn', card));
}
