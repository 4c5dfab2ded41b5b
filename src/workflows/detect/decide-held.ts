import { range, sumOver } from '../../core/arrays.js';
import type { Context } from '../../core/context.js';
import { alertExplainer } from '../../model/alerts.js';
import { scoreRows } from '../../model/batch.js';
import { alertMarks, decideOpenRows } from '../../training/evaluation/decide-rows.js';
import type { Study } from '../../training/study/study.js';
import { openRows } from '../../training/study/study.js';
import type { Trained } from '../../training/train.js';
import type { RowOutcomes } from './detection.js';
import { emptyTallies, partsOfRows, summariseParts, tallyParts } from './parts.js';

/** Scores and judges an input whose rows are all in memory. */
export async function decideHeld(study: Study, trained: Trained, context: Context): Promise<RowOutcomes> {
  const { model, evidence } = trained;
  const { table, losses, times } = study.transactions;
  const scores =
    evidence.rows.length === table.rows
      ? evidence.scores
      : await scoreRows(model, study.material, range(table.rows), context);
  const flagged = await decideOpenRows(study, trained, scores, context);
  const parts = partsOfRows(study);
  const tallies = emptyTallies();
  tallyParts(tallies, parts, times);
  const amount = losses && sumOver(flagged, ({ row }) => losses[row]);
  return {
    flagged: { rows: flagged.length, of: openRows(study).length, amount },
    alerts: await alertExplainer(model)(study.material, flagged, context),
    scores,
    parts,
    isAlert: alertMarks(flagged, table.rows),
    summaries: summariseParts(tallies, parts, study.transactions),
  };
}
