import * as z from 'zod';
import { InputError } from '../../core/errors.js';
import { readJsonFile } from '../../core/json-file.js';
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
export function loadRules(given: z.output<typeof rulesOptions>['rules']): Rule[] {
  const listed = typeof given === 'string' ? readJsonFile(given, 'the rules in') : (given ?? []);
  if (!Array.isArray(listed)) {
    throw new InputError(
      `${given} does not hold a list of rules.`,
      'Write [{ "name": ..., "when": ..., "action": ... }].',
    );
  }
  return listed.map((rule, at) => parseOptions(ruleSchema, rule, `Rule ${at + 1}`));
}
