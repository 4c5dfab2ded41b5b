import * as z from 'zod';

/** Log-odds as a rising broken line over the score, carried on straight past both ends. */
export const calibrationSchema = z
  .object({ scores: z.array(z.number()).min(2), logOdds: z.array(z.number()) })
  .refine(
    ({ scores, logOdds }) =>
      scores.length === logOdds.length && scores.every((score, at) => !at || score > scores[at - 1]),
  );

export type Calibration = z.output<typeof calibrationSchema>;

export function logOddsOf({ scores, logOdds }: Calibration, score: number): number {
  let end = 1;
  while (end < scores.length - 1 && score > scores[end]) end++;
  const along = (score - scores[end - 1]) / (scores[end] - scores[end - 1]);
  return logOdds[end - 1] + along * (logOdds[end] - logOdds[end - 1]);
}

/** The probability that a row with this score is a fraud, at the true fraud rate. */
export function probabilityOf(calibration: Calibration, score: number): number {
  return 1 / (1 + Math.exp(-logOddsOf(calibration, score)));
}
