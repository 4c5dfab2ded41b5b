import type * as z from 'zod';
import { InputError, suggest } from '../core/errors.js';
import { isolationForestScorer } from './isolation-forest/score.js';
import type { Scorer } from './scorer.js';

/** Apart from the registry of methods, so that the runtime loads no fitting code. */
export const scorers = [isolationForestScorer] as const;

/** Any fitted model. */
export type Model = z.output<(typeof scorers)[number]['schema']>;

export function scorerFor(kind: string): Scorer {
  const found = scorers.find((scorer) => scorer.kind === kind);
  if (found) return found;
  const kinds = scorers.map((scorer) => scorer.kind);
  throw new InputError(`There is no method "${kind}".`, suggest(String(kind), kinds));
}
