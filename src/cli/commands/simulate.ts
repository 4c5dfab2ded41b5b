import type * as z from 'zod';
import { countOf, formatShare } from '../../core/wording.js';
import { type Simulation, simulate, simulateOptions } from '../../outputs/simulate.js';
import { defineCommand } from '../command.js';

export const command = defineCommand<Simulation>({
  flags: simulateOptions.shape,
  run: (_, options, run) => simulate({ ...(options as z.input<typeof simulateOptions>), ...run }),
  summary: ({ file, rows, frauds, days }) =>
    `Wrote ${file}: ${countOf(rows, 'simulated transaction')} over ${countOf(days, 'day')}, with ${countOf(frauds, 'fraud')} (${formatShare(frauds / rows)}).`,
});
