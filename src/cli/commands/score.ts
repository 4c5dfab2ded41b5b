import { countOf, formatNumber } from '../../core/wording.js';
import { scoreFiles } from '../../outputs/score.js';
import { type Scoring, scoreOptions } from '../../workflows/score.js';
import { defineCommand } from '../command.js';
import { outFlag } from '../out-flag.js';
import { queueFlag, withExecutor } from '../queue-flag.js';
import { line } from '../roles-summary.js';

const ALERTS_SHOWN = 3;

export const command = defineCommand<Scoring>({
  flags: { out: outFlag, queue: queueFlag, ...scoreOptions.shape },
  run: ([model, ...files], options, run) =>
    withExecutor(options, (rest) => scoreFiles(model, files, { ...rest, ...run })),
  summary: ({ rows, method, flagged, topAlerts }, { out }) =>
    [
      line('Scored', `${countOf(rows, 'row')} with ${method}`),
      line(
        'Alerts',
        formatNumber(flagged.rows) + (flagged.blocked ? `, of which ${formatNumber(flagged.blocked)} blocked` : ''),
      ),
      ...topAlerts
        .slice(0, ALERTS_SHOWN)
        .map(({ row, reasons }) => `  row ${row}: ${reasons.map(({ text }) => text).join('; ')}`),
      '',
      out
        ? `Wrote ${out}/: alerts.csv, scores.csv, result.json`
        : 'Add --out FOLDER to keep the alerts and the scores.',
    ].join('\n'),
});
