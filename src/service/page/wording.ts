import { formatMoney, optional } from '../../core/wording.js';

export const money = (amount: number | undefined): string => optional(amount, formatMoney);

/** An ISO time to the second, or a count in the time column's unit. */
export function when(time: string | number, unit?: string): string {
  return typeof time === 'string' ? time.slice(0, 19).replace('T', ' ') : `${unit ?? ''} ${time}`;
}
