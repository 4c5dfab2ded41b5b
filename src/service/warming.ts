import { breathe, type Run } from '../core/run.js';
import type { ServedModel, Wanted } from './served-model.js';
import { latestPayments } from './store/payments.js';
import { readSettings } from './store/settings.js';
import type { Store } from './store/store.js';

const PAGE_PAYMENTS = 500;
const ENTITIES_A_STEP = 32;

/** Runs a step while no commit is using the model's history. */
type Exclusively = (step: () => Promise<void>) => Promise<void>;

/**
 * Catches up the entities that recur among the latest payments, so that no request has to wait for a busy merchant's
 * past. It takes no lock: an entity's events are committed in order, so any snapshot of them is a beginning of its log.
 */
export async function warm(
  store: Store,
  served: ServedModel,
  payments: number,
  exclusively: Exclusively,
  run: Run,
): Promise<void> {
  if (served.historyColumns.length === 0) return;
  const latest = new Map<string, Wanted>();
  const recurring = new Set<Wanted>();
  let before = Number.MAX_SAFE_INTEGER;
  for (let left = payments; left > 0 && before > 0; left -= PAGE_PAYMENTS) {
    const page = await latestPayments(store.db, Math.min(left, PAGE_PAYMENTS), before);
    for (const wanted of page.flatMap(({ body, time }) => served.wantedBy(JSON.parse(body), time))) {
      const later = latest.get(wanted.entity);
      if (later) recurring.add(later);
      else latest.set(wanted.entity, wanted);
    }
    before = page.at(-1)?.sequence ?? 0;
    await breathe(run);
  }
  const busy = [...recurring];
  for (let done = 0; done < busy.length; done += ENTITIES_A_STEP) {
    await exclusively(async () => {
      const { removals } = await readSettings(store.db);
      await served.catchUp(store.db, busy.slice(done, done + ENTITIES_A_STEP), removals);
    });
    await breathe(run, { stage: 'Loading history', done, total: busy.length });
  }
}
