import { Random } from '../../src/core/random.js';
import { DAY } from '../../src/core/time.js';

export const START = Date.UTC(2024, 0, 1);

/** Orders over `days` days, in time order. About 4% are frauds, which tend to be larger, farther away and abroad. */
export function orders(rows = 3000, { days = 60, seed = 1 } = {}) {
  const random = new Random(seed);
  return Array.from({ length: rows }, (_, row) => {
    const fraud = Number(random.next() < 0.04);
    return {
      order_id: `o${row}`,
      time: new Date(START + Math.floor(((row + random.next()) / rows) * days * DAY)).toISOString(),
      customer: `c${random.below(80)}`,
      country: random.next() < (fraud ? 0.5 : 0.1) ? 'BR' : ['US', 'DE'][random.below(2)],
      distance: Number((random.normal() + 2 * fraud).toFixed(3)),
      amount: Number(Math.exp(3.5 + 0.8 * random.normal() + fraud).toFixed(2)),
      is_fraud: fraud,
    };
  });
}
