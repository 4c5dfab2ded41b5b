import { countOf, formatNumber } from '../../core/wording.js';
import { scoreFiles } from '../../outputs/score.js';
import { type Scoring, scoreOptions } from '../../workflows/score.js';
import { defineCommand } from '../command.js';
import { alertPreview } from '../findings.js';
import { outFlag } from '../out-flag.js';
import { line } from '../printing.js';
import { queueFlag, withExecutor } from '../queue-flag.js';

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
      ...alertPreview(topAlerts),
      '',
      out
        ? `Wrote ${out}/: alerts.csv, scores.csv, result.json`
        : 'Add --out FOLDER to keep the alerts and the scores.',
    ].join('\n'),
});
