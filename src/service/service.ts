import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Run } from '../core/run.js';
import { readModel } from '../model/read-model.js';
import { decideGroup, type Reply } from './deciding.js';
import { GroupQueue } from './group-queue.js';
import { createMetrics } from './metrics.js';
import { ServedModel } from './served-model.js';
import { fileUnder } from './store/entities.js';
import { recordModel } from './store/models.js';
import type { Store } from './store/store.js';
import { warm } from './warming.js';

const WARMING_PAYMENTS = 50_000;
/** An entity that another replica keeps busy shows up in this many of the latest payments. */
const FOLLOWED_PAYMENTS = 200;
const FOLLOW_EVERY_MS = 1000;

/** One process's model in service, and the queue through which its decisions reach the store. */
export class Service {
  readonly metrics = createMetrics();
  private readonly queue = new GroupQueue<unknown[], Reply[]>((requests) => this.commit(requests));
  private readonly stopping = new AbortController();
  private following: Promise<void> | undefined;
  private lastSwap: Promise<unknown> = Promise.resolve();

  constructor(
    readonly store: Store,
    readonly log: Logger,
    private readonly modelPath: string,
    public served: ServedModel,
  ) {}

  async start(run: Run): Promise<void> {
    await this.putInService(this.served, 'start', run);
    this.following = this.follow();
  }

  /** Resolves once the decisions are on disk. */
  decide(transactions: unknown[]): Promise<Reply[]> {
    return this.queue.submit(transactions, transactions.length);
  }

  /** Swaps in what the model file now holds. The old model decides until the new one is ready, or if it is bad. */
  reload(actor: string): Promise<{ model: string; previous: string }> {
    const swap = this.lastSwap.then(async () => {
      const previous = this.served.id;
      const { model, bytes } = await readModel(this.modelPath);
      const next = new ServedModel(this.store, model, bytes);
      if (next.id !== previous) await this.putInService(next, actor, { signal: this.stopping.signal });
      return { model: next.id, previous };
    });
    this.lastSwap = swap.catch(() => {});
    return swap;
  }

  /** Finishes what is under way. The store stays open. */
  async stop(): Promise<void> {
    this.stopping.abort();
    await this.queue.between(async () => {});
    await Promise.all([this.following, this.lastSwap]);
  }

  private async putInService(next: ServedModel, actor: string, run: Run): Promise<void> {
    await fileUnder(this.store, next.entityColumns);
    await warm(this.store, next, WARMING_PAYMENTS, (step) => step(), run);
    await recordModel(this.store, next.id, next.layout, actor);
    this.served = next;
    this.metrics.model.reset();
    this.metrics.model.set({ model: next.id }, 1);
    this.log.info({ model: next.id, method: next.model.method.kind }, 'serving model');
  }

  private async commit(requests: unknown[][]) {
    const stopTimer = this.metrics.commits.startTimer();
    const { results, decided } = await decideGroup(this.store, this.served, requests);
    stopTimer();
    for (const { action, score, model } of decided) {
      this.metrics.decisions.inc({ action });
      this.log.debug({ action, score, model }, 'decided');
    }
    return results;
  }

  /** Keeps busy entities in step with what other processes write or erase. Decisions are right without it. */
  private async follow(): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      try {
        await sleep(FOLLOW_EVERY_MS, undefined, { signal });
        await warm(this.store, this.served, FOLLOWED_PAYMENTS, (step) => this.queue.between(step), { signal });
      } catch (error) {
        if (!signal.aborted) this.log.warn({ err: error }, 'cannot read the store');
      }
    }
  }
}
