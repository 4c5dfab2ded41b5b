import { canonicalText } from '../../core/canonical-text.js';
import { isMissing } from './words.js';

const FRAUD =
  /^(?:1(?:[.,]0+)?|true|t|yes|y|[x✓✔]|(?:confirmed[ _])?fraud|fraudulent|charged?[ _]?back|scam|bad|ja|wahr|oui|vrai|s[ií]|sim|verdadero)$/i;
const GENUINE =
  /^(?:0(?:[.,]0+)?|false|f|no|n|genuine|legit|legitimate|normal|valid|ok|good|clean|no[nt]?[ _-]?(?:fraud(?:ulent)?|chargeback)|nein|falsch|non|faux|não|falso)$/i;
const UNDECIDED = /^(?:pending|unlabell?ed|(?:un|not[ _])reviewed|(?:in|under|pending)[ _]review)$/i;

/** 1 for fraud, 0 for genuine, NaN for unknown, and undefined for a cell that is no label. */
export function parseLabel(cell: string): number | undefined {
  if (GENUINE.test(cell)) return 0;
  if (FRAUD.test(cell)) return 1;
  return isUnknown(cell) ? Number.NaN : undefined;
}

/** Reads labels of which only `fraudValues` mean fraud. */
export function labelParser(fraudValues: readonly string[]): (cell: string) => number {
  const keyOf = (cell: string): string => canonicalText(cell).toLowerCase();
  const frauds = new Set(fraudValues.map(keyOf));
  // What fraudlens itself writes has 1 in place of the words.
  if (fraudValues.every((value) => Number.isNaN(Number(value)))) frauds.add('1');
  return (cell) => (frauds.has(keyOf(cell)) ? 1 : isUnknown(cell) ? Number.NaN : 0);
}

function isUnknown(cell: string): boolean {
  return isMissing(cell) || UNDECIDED.test(cell);
}
