import { countOf, countOfValues, formatNumber, formatShare, formatValue } from '../../core/wording.js';
import { BACKTEST_FILES, backtest } from '../../outputs/backtest.js';
import { foldColumns, ruleColumns } from '../../outputs/tables.js';
import { modelWays, rulesVerdict } from '../../training/evaluation/model-alone.js';
import { backtestOptions } from '../../workflows/backtest/options.js';
import type { Backtest } from '../../workflows/backtest/result.js';
import { defineCommand } from '../command.js';
import { outFlag, writtenLine } from '../out-flag.js';
import { actionTable, assumptions, outcomeTable } from '../outcome-table.js';
import { line, tabulated } from '../printing.js';
import { queueFlag, withExecutor } from '../queue-flag.js';
import { roleLines } from '../roles-summary.js';

export const command = defineCommand<Backtest>({
  flags: { out: outFlag, ...backtestOptions.shape, queue: queueFlag },
  run: (files, options, run) => withExecutor(options, (rest) => backtest(files, { ...rest, ...run })),
  summary(result, { out }) {
    const { outcome, baselines, checkCost, isCheckCostAssumed, trueFraudRate } = result;
    const title = `Over all folds${assumptions(outcome.money && checkCost, isCheckCostAssumed, trueFraudRate)}:`;
    return [
      [...roleLines(result.roles, result.timeUnit), line('Labels', `arrive after ${result.labelDelay}`)].join('\n'),
      tabulated(result.folds, foldColumns(result)),
      `${title}\n${outcomeTable([...baselines, ...modelWays(result)])}`,
      ...actionTable(outcome, result.costs),
      workload(result).join('\n'),
      ...(result.rules.length > 0 ? [ruleTable(result)] : []),
      writtenLine(out, BACKTEST_FILES, 'the report and the daily figures'),
    ].join('\n\n');
  },
});

function workload({ alertsPerDay, stopped, cardPrecision, topCards, roles }: Backtest): string[] {
  const [card] = roles.entities;
  const whose = stopped.customers === undefined ? '' : `, of ${countOfValues(stopped.customers, card)}`;
  return [
    line('Alerts', `${formatValue(alertsPerDay.mean)} a day, and ${formatNumber(alertsPerDay.most)} on the busiest`),
    line('Stopped', `${countOf(Math.round(stopped.payments), 'genuine payment')}${whose}`),
    ...(cardPrecision === undefined
      ? []
      : [line('Cards', `${formatShare(cardPrecision)} of each day's top ${topCards} by ${card} are compromised`)]),
  ];
}

function ruleTable(result: Backtest): string {
  const table = tabulated(result.rules, ruleColumns(result));
  return `The difference that each rule makes, given all the others:\n${table}\n${rulesVerdict(result).trim()}`.trimEnd();
}
