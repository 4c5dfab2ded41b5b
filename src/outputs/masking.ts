import { lastFourOf } from '../core/card-numbers.js';
import type { Schema } from '../core/schema.js';
import { cellMasker } from '../core/sensitive-columns.js';

/** A card that `concat` has joined to more digits is too long to be known as one. */
const RUN_TOGETHER = /(?<![.\d])\d{17,}/g;

/** Returns a function that gives a column's cells as an output may show them, be it the input's own or derived. */
export function outputMasker(name: string, { columns, roles }: Schema, showCards = false): (cell: string) => string {
  const mask = cellMasker(name, roles, showCards);
  const mayHideCard = !showCards && columns.some((type) => type.name === name && type.computed);
  return mayHideCard ? (cell) => mask(cell.replace(RUN_TOGETHER, lastFourOf)) : mask;
}
