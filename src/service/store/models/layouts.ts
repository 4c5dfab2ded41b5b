import { InputError } from '../../../core/errors.js';
import type { Schema } from '../../../core/schema.js';
import type { Rule } from '../../../decisions/rules/rules.js';
import { audit } from '../audit.js';
import type { Store } from '../store.js';
import type { Database } from '../tables.js';
import { type ChangeRequest, isFirstStart, setModelInService } from './changes.js';
import type { ModelFile } from './files.js';

/** What a decision names as its model where there is none. */
export const NO_MODEL_ID = 'none';

/** What it takes to read stored payments without the model file. Lengths of time are in milliseconds. */
export interface StoreLayout extends Schema {
  readonly labelDelay: number;
  /** How far back the model's history looks. */
  readonly reach: number;
  /** Set where a rule counts all known frauds so far, which it reads beyond the reach. */
  readonly keepsFrauds?: true;
  /** The rules in force, the safeguards among them. */
  readonly rules?: readonly Rule[];
  /** Set where there is no model, so that payments hold other fields too. */
  readonly keepsAll?: true;
}

/** Notes that this process serves a model, or none. If that is not `request.previous`, every other is to follow. */
export function recordModel(store: Store, file: ModelFile | undefined, layout: StoreLayout, request: ChangeRequest) {
  const id = file?.id ?? NO_MODEL_ID;
  return store.write('all', async (db, settings) => {
    const isChange = file !== undefined && id !== request.previous;
    if (isChange) await setModelInService(store, db, settings, file, request);
    // Another model has been promoted meanwhile, and its layout is the latest.
    else if (settings.model !== file?.id) return;
    const row = { id, layout: await widened(db, id, layout), served_at: Date.now() };
    await db
      .insertInto('models')
      .values(row)
      .onConflict((conflict) => conflict.column('id').doUpdateSet(row))
      .execute();
    if (isChange && !isFirstStart(request)) return;
    await audit(store, db, [{ actor: request.actor, action: 'served model', reference: id }]);
  });
}

/** Notes the fields and windows that a new policy has brought. */
export async function recordLayout({ db }: Store, id: string, schema: StoreLayout): Promise<void> {
  const layout = await widened(db, id, schema);
  await db.updateTable('models').set({ layout }).where('id', '=', id).where('layout', '!=', layout).execute();
}

/** A field that a policy no longer names is still in the stored payments, to be exported and erased. */
async function widened(db: Database, id: string, layout: StoreLayout): Promise<string> {
  const earlier = await db.selectFrom('models').select('layout').where('id', '=', id).executeTakeFirst();
  const { columns }: StoreLayout = earlier ? JSON.parse(earlier.layout) : layout;
  const dropped = columns.filter(({ name }) => !layout.columns.some((column) => column.name === name));
  return JSON.stringify({ ...layout, columns: [...layout.columns, ...dropped] });
}

export async function hasServed({ db }: Store, id: string): Promise<boolean> {
  return (await db.selectFrom('models').select('id').where('id', '=', id).executeTakeFirst()) !== undefined;
}

/** The layout of the model that was last put into service. */
export async function latestLayout({ db, shown }: Store): Promise<StoreLayout> {
  const [layout] = await allLayouts(db);
  if (layout) return layout;
  throw new InputError(`${shown} has never served a model, so it holds no payments.`);
}

/** The latest first. A stored payment has the columns of the model of its day. */
export async function allLayouts(db: Database): Promise<StoreLayout[]> {
  const models = await db.selectFrom('models').select('layout').orderBy('served_at', 'desc').execute();
  return models.map(({ layout }) => JSON.parse(layout));
}
