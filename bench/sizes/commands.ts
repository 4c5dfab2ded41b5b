// npx tsx bench/sizes/commands.ts [--reports] [COMMAND, SHAPE or ROWS...]: times each command, as a whole process, at
// several sizes. With --reports, it then times their reports in Chromium.
import { existsSync, rmSync } from 'node:fs';
import { madeFile, type Shape } from '../inputs/made.js';
import { withPage } from '../support/browser.js';
import { printHeadings, printRow } from '../support/markdown.js';
import { timeCli } from '../support/process.js';
import { timeReport } from './reports.js';

const INPUTS: [Shape, number][] = [
  ['simulated', 1000],
  ['simulated', 100_000],
  ['simulated', 1_000_000],
  ['narrow', 100_000],
  ['narrow', 1_000_000],
  ['wide', 10_000],
  ['wide', 100_000],
  ['categories', 200_000],
  ['categories', 2_000_000],
];

/** `score` and `compare` take the models that `detect` left. */
const COMMANDS: Record<string, (file: string) => string[]> = {
  inspect: (file) => ['inspect', file],
  detect: (file) => ['detect', file],
  'detect, no labels': (file) => ['detect', file, '--ignore', 'is_fraud'],
  score: (file) => ['score', `${file}.detect/model.fraudlens`, file],
  compare: (file) => ['compare', `${file}.detect, no labels/model.fraudlens`, `${file}.detect/model.fraudlens`, file],
  features: (file) => ['features', file],
  explore: (file) => ['explore', file],
  resample: (file) => ['resample', file, '--kind', 'smote', '--ratio', '0.2'],
  tune: (file) => ['tune', file, '--method', 'boosting', '--grid', 'leaves=8,31', '--folds', '3'],
  backtest: (file) => ['backtest', file],
};

/** Files of numbers alone have no entity, and so no history. */
const hasWork = (command: string, shape: Shape): boolean => command !== 'features' || !/narrow|wide/.test(shape);

const asked = process.argv.slice(2);
const chosen = <Item>(all: Item[], name: (item: Item) => string): Item[] =>
  all.some((item) => asked.includes(name(item))) ? all.filter((item) => asked.includes(name(item))) : all;
const inputs = chosen(
  chosen(INPUTS, ([shape]) => shape),
  ([, rows]) => String(rows),
);
const commands = chosen(Object.entries(COMMANDS), ([name]) => name);
const headings = inputs.map(([shape, rows]) => `${shape}, ${rows.toLocaleString('en')}`);

printHeadings(['Command', ...headings]);
for (const [command, argumentsFor] of commands) {
  const cells = [];
  for (const [shape, rows] of inputs) {
    const file = await madeFile(shape, rows);
    const out = `${file}.${command}`;
    rmSync(out, { recursive: true, force: true });
    const timed = hasWork(command, shape) && timeCli([...argumentsFor(file), '--out', out]);
    cells.push(timed ? `${timed.seconds.toFixed(1)} s, ${Math.round(timed.peakMiB)}` : '');
  }
  printRow([command, ...cells]);
}

if (asked.includes('--reports')) {
  console.log();
  printHeadings(['Report, ms', ...headings]);
  await withPage(async (page) => {
    for (const [command] of commands) {
      const timed: Map<string, number>[] = [];
      for (const [shape, rows] of inputs) {
        const report = `${await madeFile(shape, rows)}.${command}/report.html`;
        timed.push(existsSync(report) ? await timeReport(page, report) : new Map());
      }
      for (const step of new Set(timed.flatMap((times) => [...times.keys()]))) {
        printRow([`${command}: ${step}`, ...timed.map((times) => times.get(step)?.toFixed(0) ?? '')]);
      }
    }
  });
}
