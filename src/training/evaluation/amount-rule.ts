import { formatMoney } from '../../core/wording.js';
import { FLAG_NOTHING } from '../../metrics/thresholds.js';

/** The baseline that checks every amount from `least` up. Kept apart, since the report's page bundles it too. */
export function amountRuleName(least: number): string {
  return least === FLAG_NOTHING ? 'Best amount rule (none pays)' : `Amount at least ${formatMoney(least)}`;
}
