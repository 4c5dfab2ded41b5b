import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';

export const CLI = resolve(import.meta.dirname, '../../dist/cli.js');

/** Runs the built command, which `npm test` builds first. */
export function fraudlens(args, options = {}) {
  return new Promise((done) => {
    execFile(
      process.execPath,
      [CLI, ...args.map(String)],
      { maxBuffer: 2 ** 28, ...options },
      (error, stdout, stderr) => done({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}

/** The rows of a CSV file whose cells hold no comma, as objects of text. */
export function readPlainCsv(path) {
  const [names, ...rows] = readFileSync(path, 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => line.split(','));
  return rows.map((cells) => Object.fromEntries(names.map((name, at) => [name, cells[at]])));
}

export const toCsv = (rows) =>
  `${[Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) => cells.join(',')).join('\n')}\n`;
