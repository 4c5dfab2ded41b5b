import { createReadStream } from 'node:fs';
import { open } from 'node:fs/promises';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { InputError } from '../../core/errors.js';

export const PIECE_BYTES = 2 ** 20;
export const BYTE_ORDER_MARK = Buffer.from('\ufeff');

/** UTF-8 text that can be read from its start any number of times. */
export interface TextFile {
  readonly title: string;
  /** Bytes on disk. */
  readonly size: number;
  /** A piece lasts until the one after the next is asked for. */
  pieces(): AsyncIterable<Buffer>;
  /** The same from any byte on, where the text is stored as it is. */
  readonly piecesFrom?: (byte: number) => AsyncIterable<Buffer>;
}

export async function firstBytes(path: string): Promise<string> {
  const file = await open(path);
  try {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(4), 0, 4, 0);
    return buffer.toString('latin1', 0, bytesRead);
  } finally {
    await file.close();
  }
}

/** A file's text as UTF-8, unzipped and without a byte-order mark. `magic` is its first bytes. */
export function textFile(path: string, title: string, size: number, magic: string, encoding?: string): TextFile {
  const isZipped = magic.startsWith('\x1f\x8b');
  const stored = (start: number) => storedPieces(path, title, isZipped, start);
  async function* pieces(): AsyncIterable<Buffer> {
    let isFirst = true;
    for await (const piece of encoding ? decoded(stored(0), title, encoding) : stored(0)) {
      yield isFirst && BYTE_ORDER_MARK.equals(piece.subarray(0, 3)) ? piece.subarray(3) : piece;
      isFirst = false;
    }
  }
  const skipped = magic.startsWith(BYTE_ORDER_MARK.toString('latin1')) ? BYTE_ORDER_MARK.length : 0;
  return { title, size, pieces, piecesFrom: isZipped || encoding ? undefined : (byte) => stored(skipped + byte) };
}

async function* storedPieces(path: string, title: string, isZipped: boolean, start: number): AsyncIterable<Buffer> {
  try {
    if (!isZipped) return yield* filePieces(path, start);
    const file = createReadStream(path, { highWaterMark: PIECE_BYTES });
    // The pipeline's error also ends the iteration, where it is handled.
    yield* pipeline(file, createGunzip({ chunkSize: PIECE_BYTES }), () => {});
  } catch (error) {
    throw unreadable(title, error);
  }
}

/**
 * Reads one piece ahead, into buffers that take turns: fresh ones would keep the garbage collector busy. Pieces end at
 * the same bytes wherever reading starts.
 */
async function* filePieces(path: string, start: number): AsyncIterable<Buffer> {
  let position = start;
  const buffers = [0, 1, 2].map(() => Buffer.allocUnsafe(PIECE_BYTES));
  const file = await open(path);
  const read = (turn: number): Promise<Buffer | Error> =>
    file.read(buffers[turn % buffers.length], 0, PIECE_BYTES - (position % PIECE_BYTES), position).then(
      ({ buffer, bytesRead }) => buffer.subarray(0, bytesRead),
      (error) => error,
    );
  try {
    for (let turn = 1, next = read(0); ; turn++) {
      const piece = await next;
      if (piece instanceof Error) throw piece;
      if (piece.length === 0) return;
      position += piece.length;
      next = read(turn);
      yield piece;
    }
  } finally {
    await file.close();
  }
}

async function* decoded(pieces: AsyncIterable<Buffer>, title: string, encoding: string): AsyncIterable<Buffer> {
  const { default: iconv } = await import('iconv-lite');
  if (!iconv.encodingExists(encoding)) {
    throw new InputError(`There is no encoding "${encoding}".`, 'Usual ones are utf-8, utf-16 and windows-1252.');
  }
  const decoder = iconv.getDecoder(encoding, { fatal: true });
  try {
    for await (const piece of pieces) yield Buffer.from(decoder.write(piece));
    yield Buffer.from(decoder.end() ?? '');
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    throw new InputError(`${title} is not ${encoding} text.`, 'Give --encoding the one that it was saved in.');
  }
}

export function unreadable(title: string, error: unknown): InputError {
  if (error instanceof InputError) return error;
  const reason = error instanceof Error ? error.message.split('\n')[0] : String(error);
  return new InputError(
    `${title} cannot be read: ${reason}.`,
    'If it is damaged or cut short, export or copy it again.',
  );
}

export function notUtf8(place: string): InputError {
  return new InputError(
    `${place} is not UTF-8 text.`,
    'Name its encoding, such as --encoding windows-1252 (Excel\'s "CSV") or --encoding utf-16 (its "Unicode Text").',
  );
}

/** The start of a text: at least `size` bytes, unless it is shorter. */
export async function headOf(file: TextFile, size: number): Promise<Buffer> {
  const pieces: Buffer[] = [];
  let length = 0;
  for await (const piece of file.pieces()) {
    pieces.push(Buffer.from(piece));
    length += piece.length;
    if (length >= size) break;
  }
  return Buffer.concat(pieces);
}
