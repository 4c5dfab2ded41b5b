import { readFileSync } from 'node:fs';
import { type Command, Option } from 'commander';
import type * as z from 'zod';
import { InputError } from '../core/errors.js';

export const toFlag = (key: string): string => `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

/** Adds a flag for each field, with the field's description and default as its help. */
export function addFlags(program: Command, fields: z.ZodRawShape): void {
  for (const [key, field] of Object.entries(fields) as [string, z.ZodType][]) {
    const fallback = field.safeParse(undefined).data;
    const description = field.description ?? '';
    if (field.safeParse(true).success && !field.safeParse('text').success) {
      program.option(fallback === true ? toFlag(key).replace('--', '--no-') : toFlag(key), description);
      continue;
    }
    const shown = typeof fallback === 'string' || typeof fallback === 'number' ? ` (default: ${fallback})` : '';
    const option = new Option(`${toFlag(key)} <value>`, description + shown);
    program.addOption(option.argParser((text, earlier: string[] = []) => [...earlier, text]));
  }
}

/** The flags that were given, each in the first form (text, number, list) that its field accepts. */
export function readFlags(program: Command, fields: z.ZodRawShape): Record<string, unknown> {
  const given = Object.keys(fields).filter((key) => program.getOptionValueSource(key) === 'cli');
  return Object.fromEntries(
    given.map((key) => {
      const texts: string[] | boolean = program.getOptionValue(key);
      if (typeof texts === 'boolean') return [key, texts];
      const accepts = (form: unknown): boolean => (fields[key] as z.ZodType).safeParse(form).success;
      if (texts.length > 1) {
        // Lists of names are joined. A condition may hold commas of its own, so its field does not split at them.
        const joined = (fields[key] as z.ZodType).safeParse(texts.join(',')).data;
        if (Array.isArray(joined) && joined.length >= texts.length) return [key, texts.join(',')];
        if (!accepts(texts) && texts.every((text) => accepts(text) || accepts(Number(text))))
          throw new InputError(`${toFlag(key)} was given more than once.`);
        return [key, texts];
      }
      const [text] = texts;
      const isNumber = text.trim() !== '' && !Number.isNaN(Number(text));
      const forms = isNumber ? [Number(text), text, texts] : [text, texts];
      return [key, forms.find(accepts) ?? forms[0]];
    }),
  );
}

/** A config's keys are the flags, spelt either as `checkCost` or as `check-cost`, with the arguments as `files`. */
export function readConfig(path: string, commandName: string): { files: string[]; options: Record<string, unknown> } {
  let config: unknown;
  try {
    config = JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch (error) {
    throw new InputError(`Cannot read the config ${path}: ${(error as Error).message}.`, 'It must be a JSON object.');
  }
  if (typeof config !== 'object' || config === null || Array.isArray(config)) {
    throw new InputError(`The config ${path} is not a JSON object.`, 'Write it as { "label": "is_fraud", ... }.');
  }
  const { command = commandName, files = [], ...options } = config as Record<string, unknown>;
  if (command !== commandName) throw new InputError(`The config ${path} is for "${command}", not "${commandName}".`);
  const toKey = (name: string): string => name.replace(/-([a-z])/g, (_, letter: string) => letter.toUpperCase());
  return {
    files: [files].flat().map(String),
    options: Object.fromEntries(Object.entries(options).map(([name, value]) => [toKey(name), value])),
  };
}

/** Rewords a library message about `option "checkCost"` for someone who typed --check-cost. */
export function inFlagTerms(message: string, fields: z.ZodRawShape): string {
  return message.replace(/^\w+: option "(\w+)[^"]*"/, (whole, key: string) => (key in fields ? toFlag(key) : whole));
}
