import { existsSync } from 'node:fs';
import type { AddressInfo, Socket } from 'node:net';
import type { DestinationStream } from 'pino';
import type * as z from 'zod';
import { createContext } from '../core/context.js';
import { InputError } from '../core/errors.js';
import { parseOptions } from '../core/options.js';
import { type Run, splitRun } from '../core/run.js';
import { countOf } from '../core/wording.js';
import { readModel } from '../model/read-model.js';
import { readPolicy } from '../workflows/input/policy.js';
import { Webhook } from './events/webhook.js';
import { createApp } from './http/app.js';
import { ensureAdminToken } from './http/first-token.js';
import type { RankQueue } from './http/ranking-route.js';
import type { App } from './http/typed-app.js';
import { createLogger } from './logger.js';
import { type GivenFiles, planStart } from './models/given-files.js';
import { serveOptions } from './options.js';
import { policyChanges, rulesOf } from './policy/versions.js';
import { Service } from './service.js';
import { type ModelFile, modelFileOf, serialized } from './store/models/files.js';
import { readSettings } from './store/settings.js';
import { isPostgres, openStore } from './store/store.js';

export interface Server {
  readonly url: string;
  readonly app: App;
  readonly service: Service;
  /** What the person who started it should read once. */
  readonly notes: readonly string[];
  /** Answers the requests under way, then closes the store. */
  stop(): Promise<void>;
}

export const LONGEST_QUERY_MS = 3000;
const STOP_WAIT_MS = 5000;
const IDLE_CHECK_MS = 20;

/** Opens the store, warms the model's history and listens. */
export async function serve(
  modelPath: string | undefined,
  given: z.input<typeof serveOptions> & Run,
  logStream?: DestinationStream,
  rankQueue?: RankQueue,
): Promise<Server> {
  const [run, typed] = splitRun(given);
  const options = parseOptions(serveOptions, typed, 'serve');
  const hasFiles = modelPath !== undefined || options.policy !== undefined;
  if (!hasFiles && !isPostgres(options.db) && !existsSync(options.db)) throw nothingToServe();
  const fixedToken = process.env.FRAUDLENS_TOKEN?.trim() || undefined;
  const files = await readFiles(modelPath, options);
  const store = await openStore(options.db, {
    mayCreate: true,
    longestQueryMs: LONGEST_QUERY_MS,
    memory: options.memory,
  });
  const log = createLogger(options.logLevel, logStream);
  const setUp = async () => {
    if (!hasFiles && !(await readSettings(store.db)).policyVersion) throw nothingToServe();
    const [intended, first] = await planStart(store, files, options.force);
    const service = new Service(store, log, () => readFiles(modelPath, options), first);
    return { intended, service, app: await createApp(service, fixedToken, options.trustProxy, rankQueue) };
  };
  const { intended, service, app } = await setUp().catch(async (error) => {
    await store.close();
    throw error;
  });
  const webhook = options.webhook === undefined ? undefined : new Webhook(service, options.webhook);
  const drain = drainer(app);
  const stop = async (): Promise<void> => {
    await drain();
    await webhook?.stop();
    await service.stop();
    await store.close();
  };
  try {
    const notes = [...store.notes];
    if (options.history || options.chargebacks) {
      // Only this needs DuckDB and the file readers.
      const { importHistory } = await import('./history/import.js');
      notes.push(...(await importHistory(store, service.served, options, run)));
    }
    await webhook?.start();
    notes.push(...(await service.start(intended, files, run)), ...(await whatIsInForce(service)));
    const url = await listen(app, options);
    return { url, app, service, notes: [...notes, ...(await ensureAdminToken(store, fixedToken))], stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

function nothingToServe(): InputError {
  return new InputError('serve needs a model, or a policy to start with.', 'Give a model.fraudlens, or --policy FILE.');
}

async function readFiles(modelPath: string | undefined, options: z.output<typeof serveOptions>): Promise<GivenFiles> {
  const { policy, shadow, rates } = options;
  const read = async (path: string) => modelFileOf(await readModel(path));
  return {
    policy: policy === undefined ? undefined : readPolicy(policy),
    model: modelPath === undefined ? undefined : await read(modelPath),
    readShadow: shadow === undefined ? undefined : () => read(shadow),
    withRates: rates === undefined ? undefined : (file) => withRates(file, options),
  };
}

async function whatIsInForce({ store, served }: Service): Promise<string[]> {
  const [{ version, source, actor }] = await policyChanges(store, 1);
  const origin = {
    start: '',
    model: ', from a model',
    file: ', from --policy',
    edit: `, edited by ${actor}`,
    restore: `, restored by ${actor}`,
  };
  const rules = countOf(rulesOf(served.policy).length, 'rule');
  const { shadow } = await readSettings(store.db);
  return [
    ...(served.file ? [`Model: ${served.id}${shadow ? `, with ${shadow.model} in shadow` : ''}.`] : []),
    `Policy: version ${version}${origin[source]}, with ${rules}${served.file ? '' : ' and no model'}.`,
    ...served.notes,
  ];
}

async function withRates(file: ModelFile, options: z.output<typeof serveOptions>): Promise<ModelFile> {
  const { withRatesFile } = await import('../table/added/rates-file.js');
  const model = await withRatesFile(file.model, options, createContext({}));
  return serialized(model);
}

async function listen(app: App, { host, port }: { host: string; port: number }): Promise<string> {
  await app.listen({ host, port }).catch((error: Error) => {
    throw new InputError(
      `Cannot listen on ${host}, port ${port}: ${error.message}.`,
      'Choose another --port or --host.',
    );
  });
  return `http://${host.includes(':') ? `[${host}]` : host}:${(app.server.address() as AddressInfo).port}`;
}

/**
 * Returns a function that closes the server. A kept-alive connection would hold it open after its last answer, and a
 * stalled client for ever.
 */
function drainer(app: App): () => Promise<void> {
  const sockets = new Set<Socket>();
  app.server.on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));
  const closeIdle = (): void => {
    app.server.closeIdleConnections();
    // Browsers and proxies connect ahead of need, and Node does not count such a connection as idle.
    for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy();
  };
  return async () => {
    const closingIdle = setInterval(closeIdle, IDLE_CHECK_MS);
    const deadline = setTimeout(() => app.server.closeAllConnections(), STOP_WAIT_MS);
    await app.close();
    clearInterval(closingIdle);
    clearTimeout(deadline);
  };
}
