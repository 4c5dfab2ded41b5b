import { NO_TEXT } from '../../core/canonical-text.js';

const NO_VALUE = /^(?:n\.?a\.?|nat|none|nil|missing|unknown|undefined|[-–—?.]|--+)$/i;

/** Whether a cell of a number, time or label column says that there is no value. */
export function isMissing(cell: string): boolean {
  return cell === '' || NO_TEXT.test(cell) || NO_VALUE.test(cell);
}
