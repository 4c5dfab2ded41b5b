/** 13 to 19 digits, in one run or in groups. No checksum is asked of them, since a mistyped number leaks as much. */
const CARD_NUMBER = /(?<!\d\.?)(?:\d{13,19}|\d{4}([ -])\d{4,6}(?:\1\d{3,5}){1,3})(?!\d)/g;
const FEWEST_DIGITS = 13;

/** Replaces anything in `text` that could be a card number. */
export function replaceCardNumbers(text: string, replace: (found: string, lastFour: string) => string): string {
  if (text.length < FEWEST_DIGITS) return text;
  return text.replace(CARD_NUMBER, (found) => {
    const digits = found.replace(/\D/g, '');
    return digits.length < FEWEST_DIGITS ? found : replace(found, digits.slice(-4));
  });
}

export function maskCardNumbers(text: string): string {
  return replaceCardNumbers(text, (_, lastFour) => `****${lastFour}`);
}

export function holdsCardNumber(text: string): boolean {
  return maskCardNumbers(text) !== text;
}
