import { formatMoney } from '../../core/wording.js';
import type { CostChoice } from '../../metrics/cost-curves.js';
import { FLAG_NOTHING } from '../../metrics/thresholds.js';

// Kept apart, since the report's page bundles these too.

export function cheapestAt(choices: readonly CostChoice[], checkCost: number): CostChoice | undefined {
  return choices.find(({ fromCheckCost }) => checkCost >= fromCheckCost);
}

/** The baseline that checks every amount from `least` up. */
export function amountRuleName(least: number): string {
  return least === FLAG_NOTHING ? 'Best amount rule (none pays)' : `Amount at least ${formatMoney(least)}`;
}
