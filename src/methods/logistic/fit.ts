import * as z from 'zod';
import { costOption, fitLinear } from '../linear/newton.js';
import { defineMethod } from '../method.js';
import type { Logistic } from './score.js';

export const logistic = defineMethod({
  kind: 'logistic',
  summary: 'Log-odds of fraud as a weighted sum of the columns',
  needsLabels: true,
  options: z.strictObject({
    c: costOption,
    maxIterations: z.int().min(1).default(100).describe('Newton steps after which the solver stops and warns'),
  }),
  async fit(data, options, context): Promise<Logistic> {
    return {
      kind: 'logistic',
      cols: data.x.cols,
      ...(await fitLinear(data, { ...options, loss: 'logistic' }, context)),
    };
  },
});
