import { decimalsOf, isCurrencyCode } from '../../core/currencies.js';
import { InputError } from '../../core/errors.js';
import { breathe, type Run } from '../../core/run.js';
import { type Block, type ColumnInBlock, type DecimalMark, type InputPart, SPELLED } from '../block.js';
import { quotedIn } from '../names.js';
import { AMOUNT, isNamed } from '../roles/vocabulary.js';
import { type DateOrder, parseDate } from './dates.js';
import { currencyOf, parseNumber } from './numbers.js';

/** Two ways to read the same cell, of which a column keeps to one. */
interface Question<Answer> {
  readonly answers: readonly [Answer, Answer];
  readonly plain: (block: Block, column: number) => Float64Array;
  /** Passes every cell whose reading could depend on the answer, and is quicker than reading it twice. */
  readonly couldTell: RegExp;
  readonly parse: (cell: string, answer: Answer) => number;
  /** The answer that the rest of a cell's row gives. */
  readonly ofRow?: (cell: string, row: readonly string[], name: string) => Answer | undefined;
  /** The answer for a cell that nobody means the other way. */
  readonly customary: (cell: string, part: InputPart) => Answer | undefined;
  readonly doubt: string;
  readonly hint: string;
}

export const decimalMark: Question<DecimalMark> = {
  answers: ['.', ','],
  plain: (block, column) => block.numbers(column),
  couldTell: /[.,]/,
  parse: parseNumber,
  ofRow: markOfCurrency,
  customary: (cell, part) => {
    // Few prices have three decimals, but "$1.500" is pesos in one file and petrol in another.
    if (currencyOf(cell)) return /[$£¥￥₹₩].*,/.test(cell) && !cell.includes('R$') ? '.' : undefined;
    return cell.includes('.') && !part.hasSemicolons ? '.' : undefined;
  },
  doubt: 'could have a decimal mark or a thousands mark',
  hint: 'Name the decimal mark with --decimal point or --decimal comma.',
};

/** Three digits after a mark are thousands in a currency that has no decimals, and decimals in one that has three. */
function markOfCurrency(cell: string, row: readonly string[], name: string): DecimalMark | undefined {
  const sign = currencyOf(cell);
  const currency = sign || isNamed(name, AMOUNT) ? [sign ?? '', ...row].find(isCurrencyCode) : undefined;
  const decimals = currency && decimalsOf(currency);
  if (decimals !== 0 && decimals !== 3) return undefined;
  return cell.includes('.') === (decimals === 3) ? '.' : ',';
}

export const dateOrder: Question<DateOrder> = {
  answers: ['dmy', 'mdy'],
  plain: (block, column) => block.times(column),
  couldTell: /^\D*\d\d?(?:[a-z]{2})?[-/.,\s]+\d/i,
  parse: parseDate,
  customary: (cell) => (/^\d+\.\d+\./.test(cell) ? 'dmy' : undefined),
  doubt: 'could have the day or the month first',
  hint: 'Say which with --date-order dmy or --date-order mdy.',
};

const ROWS_ASKED_OF_NEIGHBOURS = 200;

/**
 * How a column is spelled, or undefined while `block` reads the same both ways. A cell that can be read only one way
 * settles it: in this block, in the columns beside it, or anywhere in the file. Nothing is left to a guess.
 */
export async function settle<Answer>(
  question: Question<Answer>,
  { part, block, column }: ColumnInBlock,
  run: Run,
): Promise<Answer | undefined> {
  const { answer, doubtful } = evidence(question, block, column, block.rows);
  if (answer !== undefined || doubtful === undefined) return answer;
  const cell = block.cell(doubtful, column);
  const row = part.names.map((_, other) => block.cell(doubtful, other));
  const beside = new Set(
    part.names.map((_, other) => evidence(question, block, other, ROWS_ASKED_OF_NEIGHBOURS).answer),
  );
  beside.delete(undefined);
  const known =
    question.ofRow?.(cell, row, part.names[column]) ??
    (beside.size === 1 ? [...beside][0] : question.customary(cell, part));
  if (known !== undefined) return known;
  for await (const other of part.blocks()) {
    const found = evidence(question, other, column, other.rows).answer;
    if (found !== undefined) return found;
    await breathe(run);
  }
  const place = `${block.place(doubtful)}, column "${part.names[column]}"`;
  throw new InputError(`${place}: ${quotedIn(part.names[column], cell)} ${question.doubt}.`, question.hint);
}

/** The answer that most of the first telling cells give, so that one slip cannot turn a column round. */
function evidence<Answer>(
  { answers, plain, couldTell, parse }: Question<Answer>,
  block: Block,
  column: number,
  rows: number,
): { answer?: Answer; doubtful?: number } {
  const values = plain(block, column);
  let doubtful: number | undefined;
  let lead = 0;
  for (let row = values.indexOf(SPELLED); row >= 0 && row < rows; row = values.indexOf(SPELLED, row + 1)) {
    if (Math.abs(lead) >= 5) break;
    const cell = block.cell(row, column);
    if (!couldTell.test(cell)) continue;
    const [first, second] = answers.map((answer) => parse(cell, answer));
    if (Number.isNaN(first) !== Number.isNaN(second)) lead += (Number.isNaN(second) ? 1 : -1) * (lead === 0 ? 1.5 : 1);
    else if (!Object.is(first, second)) doubtful ??= row;
  }
  return lead === 0 ? { doubtful } : { answer: answers[lead > 0 ? 0 : 1] };
}
