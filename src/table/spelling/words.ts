import { NO_TEXT } from '../../core/canonical-text.js';

const NO_VALUE = /^(?:n\.?a\.?|nat|none|nil|missing|unknown|undefined|[-–—?.]|--+)$/i;
const FRAUD = /^(?:1(?:[.,]0+)?|true|t|yes|y|fraud|fraudulent|ja|wahr|oui|vrai|s[ií]|sim|verdadero)$/i;
const GENUINE =
  /^(?:0(?:[.,]0+)?|false|f|no|n|genuine|legit|legitimate|normal|valid|ok|no[nt]?[ _-]?fraud(?:ulent)?|nein|falsch|non|faux|não|falso)$/i;

/** Whether a cell of a number, time or label column says that there is no value. */
export function isMissing(cell: string): boolean {
  return cell === '' || NO_TEXT.test(cell) || NO_VALUE.test(cell);
}

/** 1 for fraud, 0 for genuine, or NaN. */
export function parseLabel(cell: string): number {
  if (GENUINE.test(cell)) return 0;
  return FRAUD.test(cell) ? 1 : Number.NaN;
}
