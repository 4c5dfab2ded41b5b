import { InputError } from '../../core/errors.js';
import type { Run } from '../../core/run.js';
import type { GivenPolicy } from '../../decisions/given-policy.js';
import { ratesIn } from '../../model/computed.js';
import { latestPolicy } from '../policy/versions.js';
import { Refusal } from '../refusal.js';
import { type ChangeRequest, modelChanges } from '../store/models/changes.js';
import { type ModelFile, storedModel } from '../store/models/files.js';
import { hasServed } from '../store/models/layouts.js';
import { latestPayments } from '../store/payments/payments.js';
import { readSettings, writeSetting } from '../store/settings.js';
import type { Store } from '../store/store.js';
import type { ModelChangeRow } from '../store/tables.js';
import { type FirstServed, firstServed, type InService, type ServedFiles } from './in-service.js';
import { type ChangeOptions, startShadow } from './promotion.js';
import { ServedModel } from './served-model.js';
import { tryModel } from './trial.js';

// A model's file counts when it differs from the one that `serve` was last given, as a policy's does. So a restart or a
// reload undoes no promotion and no rollback. Nor does a restart bring back an earlier file, which a replica may still
// have. A reload does, since somebody asks for it.

/** Every commit reads the settings, so they list no more files than this. */
const FILES_REMEMBERED = 50;

/** What `serve` was given, as it now is on disk. */
export interface GivenFiles {
  readonly model: ModelFile | undefined;
  readonly policy: GivenPolicy | undefined;
  readShadow?(): Promise<ModelFile>;
  /** The same model with the rates of --rates, which make other decisions and so another id. */
  withRates?(file: ModelFile): Promise<ModelFile>;
}

/** What is to be in service, given the files and the store. */
export interface Intended extends ServedFiles {
  readonly request: ChangeRequest;
  /** The model file's id, where that is to be noted as seen. */
  readonly newFile?: string;
  readonly notes: readonly string[];
}

export async function intendedBy(store: Store, given: GivenFiles, { actor, force }: ChangeOptions): Promise<Intended> {
  const { model: previous, modelFiles = [] } = await readSettings(store.db);
  const changed = given.model?.id === modelFiles[0] ? undefined : given.model;
  const isRestart = actor === 'start' && changed && previous !== undefined && previous !== changed.id;
  // With --rates a file serves under another id, so only the list knows it.
  const isReplaced = isRestart && (modelFiles.includes(changed.id) || (await hasServed(store, changed.id)));
  const fresh = isReplaced ? undefined : changed;
  const own = fresh || !previous || previous === given.model?.id ? given.model : await storedModel(store, previous);
  const takesRates = own && given.withRates && (fresh || ratesIn(own.model.columns));
  const model = takesRates ? await given.withRates?.(own) : own;
  const isPassedOver = isReplaced || (given.model && own !== given.model && !given.withRates);
  const note = isReplaced
    ? `Model ${changed.id} has been replaced, so model ${previous} from the store stays in service. To go back to it, send SIGHUP or run \`fraudlens model promote\`.`
    : `The model file has not changed, so model ${previous} from the store stays in service.`;
  return {
    model,
    policy: given.policy,
    request: { actor, change: fresh ? 'promoted' : 'rates_changed', previous, forced: force },
    newFile: fresh?.id,
    notes: isPassedOver ? [note] : [],
  };
}

/** A start does not fail for a new file that fails its trial: the store's model serves, as after a refused reload. */
export async function planStart(store: Store, given: GivenFiles, force?: boolean): Promise<[Intended, FirstServed]> {
  const by = { actor: 'start', force };
  const intended = await intendedBy(store, given, by);
  const first = await firstServed(store, intended);
  const tried = { ...intended, request: { ...intended.request, isTried: true } };
  const { previous } = intended.request;
  const isEmpty = (await latestPayments(store.db, 1)).length === 0;
  if (force || isEmpty || previous === undefined || previous === first.served.id) return [tried, first];
  const serving = await storedModel(store, previous);
  try {
    await tryModel(store, new ServedModel(store, serving, await latestPolicy(store), first.served.lists), first.served);
    return [tried, first];
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const kept = { ...tried, model: serving, newFile: undefined, notes: [error.message.replaceAll('\n', ' ')] };
    return [kept, await firstServed(store, kept)];
  }
}

/** Puts it all in service, and gives notes for the operator. */
export async function applyFiles(inService: InService, intended: Intended, given: GivenFiles, run: Run) {
  const { store } = inService;
  const { request, newFile, notes } = intended;
  if (request.actor === 'start' || !(await inService.hasInService(intended)))
    await inService.swap(intended, request, run);
  if (newFile) await noteGiven(store, newFile);
  return [...notes, ...(await applyShadow(inService, given, request.actor))];
}

/** A shadow must fail nothing, so what is wrong with its file is a note. */
async function applyShadow(inService: InService, { readShadow }: GivenFiles, actor: string): Promise<string[]> {
  const { store } = inService;
  try {
    const file = await readShadow?.();
    if (!file || file.id === (await readSettings(store.db)).shadowFile) return [];
    const startedIt = ({ model, change }: ModelChangeRow) => model === file.id && change === 'shadow_started';
    if (actor === 'start' && (await modelChanges(store.db)).some(startedIt)) return [];
    const notes = await startShadow(inService, file, actor);
    await store.write('all', (db) => writeSetting(db, 'shadowFile', file.id));
    return notes;
  } catch (error) {
    if (error instanceof InputError) return [`--shadow is passed over. ${error.problem}`];
    throw error;
  }
}

function noteGiven(store: Store, id: string): Promise<void> {
  return store.write('all', (db, { modelFiles = [] }) =>
    writeSetting(db, 'modelFiles', [...new Set([id, ...modelFiles])].slice(0, FILES_REMEMBERED)),
  );
}
