/** Writes the docs' tables of flags and of method options from the schemas. With --check, fails if they are stale. */
import { readFileSync, writeFileSync } from 'node:fs';
import { Command as Program } from 'commander';
import type * as z from 'zod';
import { catalogue } from '../src/cli/catalogue.js';
import { addFlags } from '../src/cli/flags.js';
import { methods } from '../src/methods/registry.js';

const GENERATED = '<!-- Written by `npm run reference` from the schemas in the source. -->';
const table = (headings: string[], rows: string[][]): string =>
  [headings, headings.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');

async function flagsPage(): Promise<string> {
  const commands = await Promise.all(
    catalogue.map(async (entry) => {
      const program = new Program();
      addFlags(program, (await entry.load()).command.flags);
      return { ...entry, rows: program.options.map(({ flags, description }) => [`\`${flags}\``, description]) };
    }),
  );
  const ofDetect = new Set(commands[0].rows.map(String));
  const sections = commands.map(({ name, args, summary, rows }, at) => {
    const isRepeat = (row: string[]): boolean => at > 0 && ofDetect.has(String(row));
    const repeats = rows.filter(isRepeat).map(([flag]) => flag.replace(' <value>', ''));
    const own = rows.filter((row) => !isRepeat(row));
    return [
      `## ${name}`,
      `\`${['fraudlens', name, ...args.map((argument) => argument.toUpperCase())].join(' ')}\`: ${summary}.`,
      ...(own.length > 0 ? [table(['Flag', 'Meaning'], own)] : []),
      ...(repeats.length > 0 ? [`As in \`detect\`: ${repeats.join(', ')}.`] : []),
    ];
  });
  const lead =
    'In the library and in a config, `--check-cost` is `checkCost`. [Commands](commands.md) has the flags that all share.';
  return `${['# Flags', GENERATED, lead, ...sections.flat()].join('\n\n')}\n`;
}

function optionsPage(): string {
  const sections = methods.flatMap(({ kind, summary, needsLabels, options }) => {
    const rows = Object.entries<z.ZodType>(options.shape).map(([name, field]) => [
      `\`${name}\``,
      String(field.safeParse(undefined).data ?? ''),
      field.description ?? '',
    ]);
    return [
      `## ${kind}`,
      `${summary}. ${needsLabels ? 'Learns from labels' : 'Needs no labels'}.`,
      table(['Option', 'Default', 'Meaning'], rows),
    ];
  });
  const lead = 'Give these with `--set key=value`, or beside `kind` in `fit`. Every method also takes `seed` there.';
  return `${['# Method options', GENERATED, lead, ...sections].join('\n\n')}\n`;
}

for (const [path, text] of Object.entries({
  'docs/flags.md': await flagsPage(),
  'docs/method-options.md': optionsPage(),
})) {
  if (!process.argv.includes('--check')) writeFileSync(path, text);
  else if (readFileSync(path, 'utf8') !== text) throw new Error(`${path} is stale. Run: npm run reference`);
}
