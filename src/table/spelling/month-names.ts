import { MONTHS } from '../../core/clock.js';

const LANGUAGES = ['de', 'fr', 'es', 'pt', 'it', 'nl'];
/** A word between a day and a year, as in "13. März 2024", "13-déc.-24" or "13 de marzo de 2024". */
const MONTH_WORD = /(?<=^\d\d?)\.?[-/ ](?:de )?(\p{L}{3,})\.?[-/ ](?:de )?(?=\d\d)/u;

let englishFor: Map<string, string> | undefined;

/** The same date with its month in English. The names are loaded when first needed, which takes a while. */
export function withEnglishMonth(date: string): string {
  return date.replace(MONTH_WORD, (whole, word: string) => {
    const name = word.toLowerCase();
    if (MONTHS.some((month) => month.startsWith(name))) return ` ${name} `;
    englishFor ??= monthNames();
    return englishFor.has(name) ? ` ${englishFor.get(name)} ` : whole;
  });
}

function monthNames(): Map<string, string> {
  // Excel shortens März in a way of its own.
  const names = new Map([['mrz', 'mar']]);
  for (const language of LANGUAGES) {
    for (const month of ['long', 'short'] as const) {
      const { format } = new Intl.DateTimeFormat(language, { month, timeZone: 'UTC' });
      for (const [at, english] of MONTHS.entries()) {
        names.set(format(Date.UTC(2000, at)).replace('.', '').toLowerCase(), english);
      }
    }
  }
  return names;
}
