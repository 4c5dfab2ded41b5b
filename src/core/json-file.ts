import { readFileSync } from 'node:fs';
import { InputError } from './errors.js';

/** `what` stands before the path in a message. A byte-order mark is passed over. */
export function readJsonFile(path: string, what: string, hint?: string): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch (error) {
    throw new InputError(`Cannot read ${what} ${path}: ${(error as Error).message}.`, hint);
  }
}
