import { wordsOf } from '../../core/column-words.js';
import { isCurrencyCode } from '../../core/currencies.js';
import { type Column, countLevels, type Table, type TextColumn } from '../../core/table.js';
import * as Name from './vocabulary.js';
import { isNamed } from './vocabulary.js';

/** A few of a column's values may be no ISO codes, such as BTC, while few of the codes of countries are. */
const LEAST_SHARE_OF_CODES = 0.6;
const MOST_CURRENCIES = 400;
const PLAIN_WORDS = /^(?:amount|amt|value|currency|ccy|curr|cur|code|cd|iso|id|transaction|txn|tx|payment)$/;

/** Whether a column's distinct values are currencies: ISO 4217 codes under any name, or anything under a currency's. */
export function holdsCurrencies(name: string, values: readonly string[]): boolean {
  if (values.length === 0 || values.length > MOST_CURRENCIES) return false;
  return (
    isNamed(name, Name.ANY_CURRENCY) || values.filter(isCurrencyCode).length >= LEAST_SHARE_OF_CODES * values.length
  );
}

/** The column that says which currency `amount` is in. Of several, "Net Currency" goes with "Net Credit". */
export function currencyColumnOf({ columns }: Table, amount: string): TextColumn | undefined {
  const own = qualifiersOf(amount);
  const currencies = columns.filter(
    (column): column is TextColumn =>
      column.kind === 'text' && countLevels(column) <= MOST_CURRENCIES && holdsCurrencies(column.name, column.levels),
  );
  const twin = currencies.find(({ name }) => qualifiersOf(name).some((word) => own.includes(word)));
  if (twin || isNamed(amount, Name.ONE_CURRENCY_AMOUNT)) return twin;
  const hasOwnAmount = (currency: Column): boolean =>
    columns.some(
      ({ name, kind }) => kind === 'number' && qualifiersOf(name).join() === qualifiersOf(currency.name).join(),
    );
  return (
    currencies.find(({ name }) => qualifiersOf(name).length === 0 || isNamed(name, Name.CURRENCY)) ??
    currencies.find((currency) => !hasOwnAmount(currency) && !isNamed(currency.name, Name.OTHER_CURRENCY))
  );
}

function qualifiersOf(name: string): string[] {
  return wordsOf(name)
    .split(' ')
    .filter((word) => !PLAIN_WORDS.test(word));
}
