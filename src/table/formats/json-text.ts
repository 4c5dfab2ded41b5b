import { isUtf8 } from 'node:buffer';
import { InputError } from '../../core/errors.js';
import { notUtf8 } from './bytes.js';

const [NEWLINE, QUOTE, BACKSLASH, OPEN_OBJECT, CLOSE_OBJECT, OPEN_ARRAY, CLOSE_ARRAY] = Buffer.from('\n"\\{}[]');
const MAY_NEED_QUOTING = /[:,[]\s*(?:-?\d{16,}\s*[,}\]]|NaN|-?Infinity)/;
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*|NaN|-?Infinity/g;

/** Where the object at `start` ends (-1 if it does not), its line breaks and how deep it nests. */
export function measureObject(bytes: Buffer, start: number): { end: number; breaks: number; depth: number } {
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

export function parseObject(bytes: Buffer, start: number, end: number, place: () => string): Record<string, unknown> {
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

export function notAnObject(place: string): InputError {
  return new InputError(
    `${place} is not a whole, valid JSON object.`,
    'Give one object a transaction, with keys and texts in double quotes, and check that the file is not cut short.',
  );
}
