import { indexesWhere } from '../../core/arrays.js';
import type { Context } from '../../core/context.js';
import { InputError } from '../../core/errors.js';
import { byTime } from '../../core/time-order.js';
import { openTransactions } from '../../table/added/transaction-source.js';
import { hasColumn } from '../../table/source.js';
import { chargebacksOf, type PastFiles, pagesOfFile } from '../history/file-rows.js';
import { surveyHistoryFile } from '../history/history-file.js';
import type { ServedModel } from '../models/served-model.js';
import { unknownTo } from '../store/payments/past-payments.js';
import { readSettings } from '../store/settings.js';
import type { Store } from '../store/store.js';

/** The rows of history files that the store neither holds nor has erased, as it would keep them. It stores nothing. */
export async function* olderPayments(store: Store, served: ServedModel, given: PastFiles, context: Context) {
  const source = await openTransactions(given.history ?? [], given, context);
  try {
    const { time, label } = served.model.roles;
    if (!given.chargebacks && !hasColumn(source, label)) {
      throw new InputError(
        `--history has no column of labels${label ? `, "${label}"` : ' that the model knows'}.`,
        'Give its frauds with --chargebacks.',
      );
    }
    const file = await surveyHistoryFile(store, served, source);
    for (const warning of source.warnings) context.warn(warning);
    const { times } = file;
    // A row with no id cannot be told from a payment that was decided.
    const decided = store.db.selectFrom('payments').select('time').where('action', 'is not', null);
    const [first] = file.idColumns && time ? await decided.orderBy('sequence').limit(1).execute() : [];
    const rows = indexesWhere(times.length, (row) => times[row] < (first?.time ?? Infinity)).sort(byTime(times));
    // What has been pruned is what such files are given for.
    const settings = { ...(await readSettings(store.db)), prunedBefore: undefined };
    const chargebacks = await chargebacksOf(given, served, source, context);
    for await (const { payments } of pagesOfFile(store, served, file, rows, chargebacks, settings)) {
      yield await unknownTo(
        store,
        store.db,
        payments.flatMap((payment) => payment ?? []),
        settings,
      );
    }
  } finally {
    await source.close();
  }
}
