/** "NA" is not among these, for it is Namibia, and "none" is a category like any other. */
const NO_TEXT = /^(?:null|\(null\)|nan|#?n\/a|<na>|\\n)$/i;
const NO_VALUE = /^(?:n\.?a\.?|nat|none|nil|missing|unknown|undefined|[-–—?.]|--+)$/i;
const TRUTH = /^(?:true|false)$/i;
const LONGEST_SPECIAL = 6;
const FRAUD = /^(?:1(?:[.,]0+)?|true|t|yes|y|fraud|fraudulent|ja|wahr|oui|vrai|s[ií]|sim|verdadero)$/i;
const GENUINE =
  /^(?:0(?:[.,]0+)?|false|f|no|n|genuine|legit|legitimate|normal|valid|ok|no[nt]?[ _-]?fraud(?:ulent)?|nein|falsch|non|faux|não|falso)$/i;

/** A text cell as it is held: empty if it is missing, and true and false as JSON spells them. */
export function canonicalText(cell: string): string {
  const first = cell.charCodeAt(0);
  if (cell.length > LONGEST_SPECIAL || (first >= 48 && first <= 57)) return cell;
  if (NO_TEXT.test(cell)) return '';
  return TRUTH.test(cell) ? cell.toLowerCase() : cell;
}

/** Whether a cell of a number, time or label column says that there is no value. */
export function isMissing(cell: string): boolean {
  return cell === '' || NO_TEXT.test(cell) || NO_VALUE.test(cell);
}

/** 1 for fraud, 0 for genuine, or NaN. */
export function parseLabel(cell: string): number {
  if (GENUINE.test(cell)) return 0;
  return FRAUD.test(cell) ? 1 : Number.NaN;
}
