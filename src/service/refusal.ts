import { InputError } from '../core/errors.js';

/** Bad input whose HTTP status is not the usual 400. */
export class Refusal extends InputError {
  constructor(
    readonly status: 401 | 403 | 404 | 409 | 413 | 429,
    problem: string,
    hint?: string,
  ) {
    super(problem, hint);
  }
}
