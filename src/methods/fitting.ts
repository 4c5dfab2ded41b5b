import { createContext } from '../core/context.js';
import { InputError } from '../core/errors.js';
import { parseOptions, seedOption } from '../core/options.js';
import type { Run } from '../core/run.js';
import { requireLabels, requireRows } from './checks.js';
import type { Dataset, Method } from './method.js';
import type { FittedModel } from './scorer.js';

/** Checks options and data, then fits. Every method is fitted through here. */
export async function fitMethod<Model extends FittedModel>(
  method: Method<Method['options'], Model>,
  given: object,
  data: Dataset,
  run: Run = {},
): Promise<Model> {
  const { seed, ...options } = parseOptions(method.options.safeExtend({ seed: seedOption }), given, method.kind);
  requireRows(data?.x, 2, method.kind);
  if (method.needsLabels) requireLabels(data.y, data.x.rows, method.kind);
  const { weights } = data;
  if (weights && (weights.length !== data.x.rows || !weights.every((weight) => weight > 0 && weight < Infinity))) {
    throw new InputError(`${method.kind} needs one weight above 0 for each of its ${data.x.rows} rows.`);
  }
  run.signal?.throwIfAborted();
  const { warnings, ...context } = createContext(run);
  const model = await method.fit(data, options, { ...context, seed: seed as number });
  run.onProgress?.({ stage: 'Fitting', done: 1, total: 1 });
  return { ...model, warnings };
}
