import { closest, distance } from 'fastest-levenshtein';

/** Something that the user can mend: `message` says what and where, `hint` says how. The CLI exits with code 2. */
export class InputError extends Error {
  override readonly name = 'InputError';
  readonly problem: string;
  readonly hint: string | undefined;

  constructor(problem: string, hint?: string) {
    super(hint ? `${problem}\n${hint}` : problem);
    this.problem = problem;
    this.hint = hint;
  }
}

const MOST_CHOICES_LISTED = 40;

/** The hint for a name that does not exist: the nearest one if it looks like a slip, or else the choices. */
export function suggest(typed: string, choices: readonly string[]): string {
  if (choices.length === 0) return 'There are none to choose from.';
  const lowered = choices.map((choice) => choice.toLowerCase());
  const nearest = closest(typed.toLowerCase(), lowered);
  const isSlip = distance(typed.toLowerCase(), nearest) <= Math.max(1, Math.ceil(typed.length / 3));
  if (isSlip) return `Did you mean "${choices[lowered.indexOf(nearest)]}"?`;
  const more = choices.length > MOST_CHOICES_LISTED ? ', ...' : '';
  return `Choose from: ${choices.slice(0, MOST_CHOICES_LISTED).join(', ')}${more}.`;
}
