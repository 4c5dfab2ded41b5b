const NEWTON_STEPS = 20;

/**
 * What to add to the scores so that, as log-odds, their probabilities add up to the frauds. `penalty` weighs half the
 * shift's square against the log loss.
 */
export function fittedShift(
  scores: Float64Array,
  { y, weights }: { y: ArrayLike<number>; weights: ArrayLike<number> },
  penalty = 0,
): number {
  let shift = 0;
  for (let step = 0; step < NEWTON_STEPS; step++) {
    let [gradient, hessian] = [penalty * shift, penalty];
    for (let row = 0; row < scores.length; row++) {
      const probability = 1 / (1 + Math.exp(-scores[row] - shift));
      gradient += weights[row] * (probability - y[row]);
      hessian += weights[row] * probability * (1 - probability);
    }
    // Far from the answer, Newton's step overshoots.
    const move = Math.max(-1, Math.min(1, gradient / hessian || 0));
    shift -= move;
    if (Math.abs(move) < 1e-4) break;
  }
  return shift;
}
