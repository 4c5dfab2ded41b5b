/** Digits in groups of three. Intl would do the same, at a cost of some 20 ms on first use. */
export function formatNumber(value: number, decimals = 0): string {
  if (value >= 0 && value < 999) return value.toFixed(decimals);
  const [whole, fraction] = Math.abs(value).toFixed(decimals).split('.');
  const sign = value < 0 && /[1-9]/.test(whole + (fraction ?? '')) ? '-' : '';
  return sign + whole.replace(/\B(?=(\d{3})+$)/g, ',') + (fraction ? `.${fraction}` : '');
}

/** A difference, with its sign either way. */
export function formatChange(change: number, decimals = 0): string {
  const text = formatNumber(change, decimals);
  return change > 0 && /[1-9]/.test(text) ? `+${text}` : text;
}

export function formatMoney(amount: number): string {
  return formatNumber(amount, 2);
}

/** Three significant digits, and never fewer than the whole part has. */
export function formatValue(value: number): string {
  return Math.abs(value) >= 100 && Math.abs(value) < 1e12 ? formatNumber(value) : String(Number(value.toPrecision(3)));
}

export function formatShare(share: number): string {
  return `${formatValue(share * 100)}%`;
}

/** "1 row", "2,500 rows". */
export function countOf(count: number, noun: string, plural = `${noun}s`): string {
  return `${formatNumber(count)} ${count === 1 ? noun : plural}`;
}

/** Counts a column's values: "7 new customers", or "7 new addr1 values" where its name is no noun. `kind` goes between. */
export function countOfValues(count: number, column: string, kind?: string): string {
  const isNoun = /^[a-z]+(?:_[a-z]+)*$/i.test(column) && !/(?:[^s]s|(?:^|_)(?:to|from))$/i.test(column);
  const noun = `${kind ? `${kind} ` : ''}${column}${isNoun ? '' : ' value'}`;
  return countOf(count, noun, `${noun.replace(/(?<=[^aeiou])y$/, 'ie').replace(/(?:s|x|ch|sh)$/, '$&e')}s`);
}

/** For figures between 0 and 1, such as average precision. */
export function threePlaces(value: number): string {
  return value.toFixed(3);
}

/** A figure that may be absent, as a table's cell. */
export function optional(value: number | undefined, format: (value: number) => string = formatValue): string {
  return value === undefined || Number.isNaN(value) ? '' : format(value);
}

/** To follow a figure's scope: ", weighted to a fraud rate of 0.17%", or nothing. */
export function weighting(trueFraudRate: number | undefined): string {
  return trueFraudRate ? `, weighted to a fraud rate of ${formatShare(trueFraudRate)}` : '';
}

export function listed(names: readonly string[], most = 8): string {
  if (names.length <= most) return names.join(', ');
  return `${names.slice(0, most - 1).join(', ')} and ${names.length - most + 1} more`;
}

/** Spells out the controls that turn the direction of text, with which one value could pass for another. */
export function withoutReversals(text: string): string {
  return text.replace(
    /[\u202a-\u202e\u2066-\u2069]/g,
    (sign) => `[U+${sign.charCodeAt(0).toString(16).toUpperCase()}]`,
  );
}

/** A name as it would be typed after a flag. */
export function asArgument(name: string): string {
  if (/^[\w.,-]+$/.test(name)) return name;
  return /["$`\\!]/.test(name) ? `'${name.replaceAll("'", "'\\''")}'` : `"${name}"`;
}
