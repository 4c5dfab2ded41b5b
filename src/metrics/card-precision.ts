/** One day's rows. */
export interface CardDay {
  /** A code for each row's card. A row with none (-1) is left out. */
  readonly cards: ArrayLike<number>;
  readonly y: ArrayLike<number>;
  readonly scores: ArrayLike<number>;
}

/**
 * For each day, the share of compromised cards among the `k` with the highest score. A card that was found on an
 * earlier day has been stopped, so it is not counted again.
 */
export function cardPrecisionAtK(days: readonly CardDay[], k: number): number[] {
  const found = new Set<number>();
  return days.map(({ cards, y, scores }) => {
    const byCard = new Map<number, { card: number; score: number; isFraud: boolean }>();
    for (let row = 0; row < cards.length; row++) {
      const card = cards[row];
      if (card < 0 || found.has(card)) continue;
      const known = byCard.get(card);
      byCard.set(card, {
        card,
        score: Math.max(scores[row], known?.score ?? -Infinity),
        isFraud: y[row] === 1 || known?.isFraud === true,
      });
    }
    const checked = [...byCard.values()].sort((a, b) => b.score - a.score).slice(0, k);
    const compromised = checked.filter(({ isFraud }) => isFraud);
    for (const { card } of compromised) found.add(card);
    return compromised.length / Math.max(1, checked.length);
  });
}
