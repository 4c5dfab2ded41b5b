import { join } from 'node:path';
import type * as z from 'zod';
import { type Context, createContext } from '../../core/context.js';
import { InputError } from '../../core/errors.js';
import { readJsonFile } from '../../core/json-file.js';
import { parseOptions } from '../../core/options.js';
import { type Run, splitRun } from '../../core/run.js';
import { timeUnitOf } from '../../core/schema.js';
import { DAY, fromMilliseconds } from '../../core/time.js';
import { countOf } from '../../core/wording.js';
import type { GivenPolicy } from '../../decisions/given-policy.js';
import type { FraudModel } from '../../model/model.js';
import { writeComparison } from '../../outputs/compare.js';
import { DETECT_FILES, writeDetection } from '../../outputs/detect.js';
import type { PathOf } from '../../outputs/folder.js';
import { writeOutput } from '../../outputs/output.js';
import { readOptions } from '../../table/options.js';
import { Scratch } from '../../table/scratch.js';
import { type ComparisonSummary, comparisonSummary } from '../../workflows/compare/comparison.js';
import { compareModels } from '../../workflows/compare.js';
import { type DetectionSummary, summaryOf } from '../../workflows/detect/detection.js';
import { type DetectOptions, detect } from '../../workflows/detect.js';
import { EVERY_ROW_AS_WRITTEN } from '../export/columns.js';
import { exportStore, type Selection } from '../export/export.js';
import type { InService } from '../models/in-service.js';
import { openInService } from '../models/offline.js';
import { promote, startShadow } from '../models/promotion.js';
import { Refusal } from '../refusal.js';
import { type ModelFile, serialized } from '../store/models/files.js';
import { presentTime } from '../store/payments/payments.js';
import { type Store, withStore } from '../store/store.js';
import { olderPayments } from './older-payments.js';
import { retrainOptions } from './options.js';
import { policyToCarry, SETTINGS_UNKNOWN, settingsOf, withLabelTimesOf } from './settings.js';
import { testStart } from './test-period.js';

type Options = z.output<typeof retrainOptions>;

/** What `detect` gives of the candidate, and what became of it. */
export interface Retraining extends DetectionSummary {
  readonly candidate: string;
  /** The model that was in service, or "none". */
  readonly serving: string;
  /** With that one as A. Absent where there is none, or no settled payment is new to it. */
  readonly comparison?: ComparisonSummary;
  readonly isBetter: boolean;
  readonly isPromoted: boolean;
  readonly isInShadow: boolean;
}

const NAMES = ['the model in service', 'the candidate'] as const;
/** The candidate has a far shorter past to learn from if it has less than this share of the other's. */
const SHORT_PAST = 0.5;

/** Trains a candidate on the store as the model in service was trained, and judges the two on payments new to both. */
export function retrain(given: z.input<typeof retrainOptions> & Run, actor: string): Promise<Retraining> {
  const [run, typed] = splitRun(given);
  const { out, ...saved } = typed;
  const options = parseOptions(retrainOptions, typed, 'retrain');
  if (options.chargebacks && !options.history) {
    throw new InputError(
      '--chargebacks labels --history, which is not given.',
      'To label stored payments, give the file to serve.',
    );
  }
  // Only what was typed stands in for the model's own settings, so no default does.
  const { db, history, chargebacks, join, promote, shadow, ...rest } = saved;
  const overrides = Object.fromEntries(Object.entries(rest).filter(([name]) => !(name in readOptions.shape)));
  const names = [...DETECT_FILES, 'comparison.html', 'disagreements.csv'];
  const output = { command: 'retrain', files: [], options: { ...saved, history: options.history }, names };
  const scratch = new Scratch();
  return writeOutput(options.out, output, (pathOf) =>
    withStore(db, (store) => retrainOn({ store, options, overrides, actor, scratch, pathOf }, createContext(run))),
  ).finally(scratch.remove);
}

interface Job {
  readonly store: Store;
  readonly options: Options;
  readonly overrides: Record<string, unknown>;
  readonly actor: string;
  readonly scratch: Scratch;
  readonly pathOf: PathOf;
}

async function retrainOn(job: Job, context: ReturnType<typeof createContext>): Promise<Retraining> {
  const { store, options, overrides, pathOf } = job;
  const run = { signal: context.signal, onProgress: context.onProgress };
  const inService = await openInService(store);
  const { served } = inService;
  const serving = served.file;
  const until = (await presentTime(store.db)) - served.model.labelDelay;
  const from = serving && (await testStart(store.db, serving, until));
  const older = options.history && (() => olderPayments(store, served, options, context));
  // A model that knows no time cannot be told where the test begins, so its test goes in a file of its own.
  const isTimed = served.model.roles.time !== undefined;
  const learned = await exported(job, { older, until: isTimed ? undefined : (from ?? until) }, run);
  const spelled = (time: number) => fromMilliseconds(time, timeUnitOf(served.model));
  const testFrom = options.testFrom ?? (from === undefined ? undefined : spelled(from));
  const bounds = isTimed ? { testFrom, testUntil: spelled(until) } : {};

  const settings = serving ? settingsOf(serving.model, served.layout, learned.config.ignore, overrides) : overrides;
  const policy = policyToCarry(served.model, served.policy, learned.policy);
  if (serving && !serving.model.training) context.warn(SETTINGS_UNKNOWN);
  // Where the settings leave the time unnamed, so that it is not learned from, it must still be found.
  const roles = { time: served.model.roles.time };
  const detection = await detect(
    learned.files,
    { ...learned.config, ...settings, ...bounds, policy: { ...policy, roles }, ...run },
    (made, source) => writeDetection({ ...made, files: [store.shown] }, source, pathOf),
  );
  const { model } = detection;
  if (serving) warnOfShortPast(serving.model, model, context);

  let comparison: ComparisonSummary | undefined;
  if (serving && testFrom !== undefined) {
    const tested = isTimed ? learned : await exported(job, { from, until }, run);
    // The export's policy has the safeguards too.
    const reading = { ...EVERY_ROW_AS_WRITTEN, ...bounds, policy: { ...policy, ...tested.policy }, ...run };
    const whole = await compareModels([withLabelTimesOf(model, serving.model), model], tested.files, reading, NAMES);
    await writeComparison({ ...whole, files: [store.shown] }, pathOf, 'comparison.html');
    comparison = { ...comparisonSummary(whole), files: [store.shown] };
  }
  const candidate = await serialized(model);
  const placed = await place(job, inService, candidate, comparison, context);
  return {
    ...summaryOf(detection),
    files: [store.shown],
    candidate: candidate.id,
    serving: served.id,
    comparison,
    isBetter: comparison?.winner === 'b',
    ...placed,
    warnings: [...new Set([...detection.warnings, ...(comparison?.warnings ?? []), ...context.warnings])],
  };
}

/** The store's payments as a training file, in a private folder that goes when the run ends. */
async function exported({ store, actor, scratch }: Job, selection: Selection, run: Run) {
  const folder = scratch.newPath();
  const { rows, frauds } = await exportStore(store, folder, actor, run, selection);
  if (frauds === 0 && selection.from === undefined) {
    throw new InputError(
      `No fraud is known among the ${countOf(rows, 'payment')} to learn from, so no model could be judged.`,
      'Report chargebacks to the service, or give older files with --history.',
    );
  }
  const read = (name: string) => readJsonFile(join(folder, name), 'the export');
  const { command, files, ...config } = read('detect.json') as DetectOptions & {
    command: string;
    files: string[];
    ignore: string[];
  };
  return { files, config, policy: read('policy.json') as GivenPolicy };
}

function warnOfShortPast(serving: FraudModel, candidate: FraudModel, { warn }: Context): void {
  const [before, now] = [serving, candidate].map(({ training }) => {
    const period = training?.period;
    return period ? Math.round((period.until - period.from) / DAY) : Number.NaN;
  });
  if (!(now < SHORT_PAST * before)) return;
  warn(
    `The candidate learned from ${countOf(now, 'day')}, and the model in service from ${before}. Give the older files with --history.`,
  );
}

/** Does with the candidate what was asked, as far as it has earned that. */
async function place(
  { options, actor }: Job,
  inService: InService,
  candidate: ModelFile,
  comparison: ComparisonSummary | undefined,
  context: Context,
): Promise<Pick<Retraining, 'isPromoted' | 'isInShadow'>> {
  const from = inService.served.id;
  const succeeds = (change: Promise<unknown>): Promise<boolean> =>
    change.then(
      () => true,
      (error) => {
        if (!(error instanceof Refusal)) throw error;
        context.warn(error.problem);
        return false;
      },
    );
  const isDue = options.promote === true && comparison?.winner === 'b';
  const isPromoted = isDue && (await succeeds(promote(inService, candidate, { actor, from }, context)));
  const mayShadow = options.shadow === true && !isPromoted && comparison?.winner !== 'a';
  return { isPromoted, isInShadow: mayShadow && (await succeeds(startShadow(inService, candidate, actor))) };
}
