import { isUtf8 } from 'node:buffer';
import { InputError } from '../../core/errors.js';
import type { Run } from '../../core/run.js';
import type { Part, Warn } from '../block.js';
import { MOST_JSON_DEPTH, MOST_ROW_BYTES, nestedTooDeep, rowTooLong } from '../limits.js';
import { BYTE_ORDER_MARK, notUtf8, type TextFile } from './bytes.js';
import { type Batch, openObjects } from './objects.js';

const [NEWLINE, QUOTE, BACKSLASH, OPEN_OBJECT, CLOSE_OBJECT, OPEN_ARRAY, CLOSE_ARRAY, COMMA, SPACE] =
  Buffer.from('\n"\\{}[], ');
const MAY_NEED_QUOTING = /[:,[]\s*(?:-?\d{16,}\s*[,}\]]|NaN|-?Infinity)/;
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*|NaN|-?Infinity/g;

/** JSON Lines, or an array of objects, however either is spread over lines. */
export function openJson(file: TextFile, warn: Warn, run: Run): Promise<Part> {
  return openObjects(file.title, () => batches(file), warn, run);
}

async function* batches(file: TextFile): AsyncIterable<Batch> {
  const placeOf = (line: number): string => `${file.title}, line ${line}`;
  let rest: Buffer = Buffer.alloc(0);
  let line = 1;
  let openArrays = 0;
  for await (const piece of file.pieces()) {
    const bytes = Buffer.concat([rest, piece]);
    const objects: unknown[] = [];
    const lines: number[] = [];
    let at = 0;
    while (at < bytes.length) {
      const byte = bytes[at];
      if (byte !== OPEN_OBJECT) {
        if (byte === NEWLINE) line++;
        else if (byte === OPEN_ARRAY && openArrays === 0) openArrays++;
        else if (byte === CLOSE_ARRAY && openArrays === 1) openArrays--;
        else if (byte > SPACE && byte !== COMMA && !BYTE_ORDER_MARK.includes(byte)) throw notAnObject(placeOf(line));
        at++;
        continue;
      }
      const { end, breaks, depth } = measureObject(bytes, at);
      if (depth > MOST_JSON_DEPTH) throw nestedTooDeep(placeOf(line));
      if (end < 0) break;
      for (const object of unwrapped(parseObject(bytes, at, end, () => placeOf(line)))) {
        objects.push(object);
        lines.push(line);
      }
      line += breaks;
      at = end;
    }
    rest = bytes.subarray(at);
    if (rest.length > MOST_ROW_BYTES) throw rowTooLong(placeOf(line), 'Look for a brace that is not closed.');
    if (objects.length > 0) yield { objects, place: (row) => placeOf(lines[row]) };
  }
  if (rest.length > 0 || openArrays > 0) throw notAnObject(placeOf(line));
}

/** The rows in a page of an API's answer, such as {"data": [...], "has_more": false}, or else the object itself. */
function unwrapped(object: Record<string, unknown>): unknown[] {
  const list = object.data ?? object.transactions;
  return Array.isArray(list) && typeof list[0] === 'object' && !('id' in object || 'amount' in object)
    ? list
    : [object];
}

/** Where the object at `start` ends (-1 if it does not), its line breaks and how deep it nests. */
function measureObject(bytes: Buffer, start: number): { end: number; breaks: number; depth: number } {
  let open = 0;
  let depth = 0;
  let breaks = 0;
  for (let at = start; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) {
      for (at++; at < bytes.length && bytes[at] !== QUOTE; at++) {
        // No string spans lines, so the object ends here, and parsing it will say that it is broken.
        if (bytes[at] === NEWLINE) return { end: at, breaks, depth };
        if (bytes[at] === BACKSLASH) at++;
      }
    } else if (byte === NEWLINE) breaks++;
    else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) depth = Math.max(depth, ++open);
    else if ((byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) && --open === 0) return { end: at + 1, breaks, depth };
  }
  return { end: -1, breaks, depth };
}

function parseObject(bytes: Buffer, start: number, end: number, place: () => string): Record<string, unknown> {
  const text = bytes.toString('utf8', start, end);
  if (text.includes('\ufffd') && !isUtf8(bytes.subarray(start, end))) throw notUtf8(place());
  try {
    return JSON.parse(MAY_NEED_QUOTING.test(text) ? text.replace(TOKEN, quoteIfUnsafe) : text);
  } catch {
    // The parser's own message quotes the row, which may hold a card number.
    throw notAnObject(place());
  }
}

/** JSON.parse would round a long id, and refuse the NaN that Python writes. */
function quoteIfUnsafe(token: string): string {
  return /^-?(?:\d{16,}|NaN|Infinity)$/.test(token) ? `"${token}"` : token;
}

function notAnObject(place: string): InputError {
  return new InputError(
    `${place} is not a whole, valid JSON object.`,
    'Give one object a transaction, with keys and texts in double quotes, and check that the file is not cut short.',
  );
}
