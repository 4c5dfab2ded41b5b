import { InputError } from '../core/errors.js';
import { readJsonFile } from '../core/json-file.js';

/** A config's keys are the flags, spelt either as `checkCost` or as `check-cost`, with the arguments as `files`. */
export function readConfig(path: string, commandName: string): { files: string[]; options: Record<string, unknown> } {
  const config = readJsonFile(path, 'the config', 'It must be a JSON object.');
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
