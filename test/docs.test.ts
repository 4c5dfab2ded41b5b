import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import * as library from '../src/index.js';
import { CLI } from './support/cli.js';
import { scratchFolder } from './support/scratch.js';

const checkout = resolve(import.meta.dirname, '..');
const docs = readdirSync(join(checkout, 'docs'), { recursive: true }).filter((file) => file.endsWith('.md'));
const pages = ['README.md', 'CHANGELOG.md', ...docs.map((file) => `docs/${file}`)].map((page) => {
  const text = readFileSync(join(checkout, page), 'utf8');
  return { page, text, blocks: [...text.matchAll(/^```(sh|js)\n([\s\S]*?)^```/gm)] };
});

// What cannot run in an empty folder, such as a server or a public file, is fenced as `console`.
test.each(pages.filter(({ blocks }) => blocks.length > 0))(
  'the commands and snippets of $page run',
  async ({ blocks }) => {
    const cwd = scratchFolder();
    mkdirSync(join(cwd, 'node_modules/.bin'), { recursive: true });
    symlinkSync(checkout, join(cwd, 'node_modules/fraudlens'));
    symlinkSync(CLI, join(cwd, 'node_modules/.bin/fraudlens'));
    const env = { ...process.env, PATH: `${join(cwd, 'node_modules/.bin')}:${process.env.PATH}` };
    for (const [, language, code] of blocks) {
      const file = language === 'sh' ? 'snippet.sh' : 'snippet.mjs';
      writeFileSync(join(cwd, file), code);
      const [program, ...args] = language === 'sh' ? ['bash', '-e', file] : [process.execPath, file];
      await expect(promisify(execFile)(program, args, { cwd, env, maxBuffer: 2 ** 26 })).resolves.toBeDefined();
    }
  },
);

test('every relative link leads to a file', () => {
  const broken = pages.flatMap(({ page, text }) =>
    [...text.matchAll(/\]\((?!https?:|#)([^)#]+)/g)].flatMap(([, link]) =>
      existsSync(join(checkout, dirname(page), link)) ? [] : `${page}: ${link}`,
    ),
  );
  expect(broken).toEqual([]);
});

test('the library page names every export', () => {
  const { text } = pages.find(({ page }) => page === 'docs/library.md');
  expect(Object.keys(library).filter((name) => !new RegExp(`\`${name}\\b`).test(text))).toEqual([]);
});
