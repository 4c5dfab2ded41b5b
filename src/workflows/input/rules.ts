import { readFile } from 'node:fs/promises';
import * as z from 'zod';
import { InputError } from '../../core/errors.js';
import { parseOptions } from '../../core/options.js';
import { type Rule, ruleSchema } from '../../decisions/rules/rules.js';

export const rulesOptions = z.strictObject({
  rules: z
    .union([z.string(), z.array(z.unknown())])
    .optional()
    .describe('A JSON file that lists rules to store with the model: [{ "name", "when", "action" }]'),
  rule: z
    .union([z.array(z.string()), z.string().transform((condition) => [condition])])
    .optional()
    .describe('A condition to compare with the model, as a baseline; repeat it for several'),
});

/** The rules that the option holds, or those in the file that it names. */
export async function loadRules(given: z.output<typeof rulesOptions>['rules']): Promise<Rule[]> {
  const listed = typeof given === 'string' ? await readJson(given) : (given ?? []);
  if (!Array.isArray(listed)) {
    throw new InputError(
      `${given} does not hold a list of rules.`,
      'Write [{ "name": ..., "when": ..., "action": ... }].',
    );
  }
  return listed.map((rule, at) => parseOptions(ruleSchema, rule, `Rule ${at + 1}`));
}

async function readJson(path: string): Promise<unknown> {
  try {
    return JSON.parse(new TextDecoder().decode(await readFile(path)));
  } catch (error) {
    throw new InputError(`Cannot read the rules in ${path}: ${(error as Error).message}.`);
  }
}
