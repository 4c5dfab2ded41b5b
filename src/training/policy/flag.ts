import * as z from 'zod';

/** Which rows to flag. */
export type Flag =
  | { readonly kind: 'expected-cost' | 'cost' | 'method' }
  | { readonly kind: 'top-share' | 'top-count' | 'score' | 'recall' | 'smallest-clusters'; readonly value: number };

export function parseFlag(text: string): Flag | undefined {
  if (text === 'expected-cost' || text === 'cost' || text === 'method') return { kind: text };
  const [, kind, number, percent] = /^([a-z-]+):(.+?)(%?)$/.exec(text) ?? [];
  const value = Number(number) / (percent ? 100 : 1);
  const isShare = value > 0 && value <= 1;
  const isCount = !percent && Number.isInteger(value) && value >= 1;
  if (kind === 'top' && (isCount || isShare)) return { kind: isCount ? 'top-count' : 'top-share', value };
  if (kind === 'score' && !percent && Number.isFinite(value)) return { kind, value };
  if ((kind === 'recall' && isShare) || (kind === 'smallest-clusters' && isCount)) return { kind, value };
  return undefined;
}

const FORMS = 'expected-cost, cost, method, top:1%, top:200, score:X, recall:90% or smallest-clusters:N';

export const flagOption = z
  .string(`Give ${FORMS}`)
  .refine(parseFlag, `Give ${FORMS}`)
  .optional()
  .describe(`Which rows to flag: ${FORMS} (default: expected-cost with labels, top:1% without)`);
