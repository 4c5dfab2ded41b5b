import { LiveScorer } from './model/live-scorer.js';
import { parseModel } from './model/model-file.js';

export { InputError } from './core/errors.js';
export type { Reason } from './decisions/reasons.js';
export type { Action } from './decisions/rules/rules.js';
export type { Transaction } from './model/fields.js';
export type { Decision } from './model/live-scorer.js';
export type { LiveScorer };

/** Makes a scorer, with an empty history, from the bytes of a model file. */
export async function loadScorer(bytes: Uint8Array | ArrayBuffer): Promise<LiveScorer> {
  return new LiveScorer(await parseModel(bytes));
}
