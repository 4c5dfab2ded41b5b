import { promisify } from 'node:util';
import { crc32, inflateRaw } from 'node:zlib';
import { InputError } from '../../core/errors.js';
import { MOST_WORKBOOK_BYTES } from '../limits.js';

const inflate = promisify(inflateRaw);
const END_OF_DIRECTORY = 'PK\x05\x06';

/** The files of a zip, each checked. The workbook library checks no sums, and would misread a damaged one. */
export async function* verifiedFiles(zip: Buffer, title: string): AsyncIterable<Buffer> {
  const end = zip.lastIndexOf(END_OF_DIRECTORY);
  let entry = zip.readUInt32LE(end + 16);
  let unpacked = 0;
  for (let left = zip.readUInt16LE(end + 10); left > 0; left--) {
    const header = zip.readUInt32LE(entry + 42);
    const [packedSize, size] = [20, 24].map((field) => zip.readUInt32LE(entry + field));
    unpacked += size;
    if (unpacked > MOST_WORKBOOK_BYTES) {
      const limit = `${MOST_WORKBOOK_BYTES / 2 ** 20} MiB`;
      throw new InputError(
        `${title} unpacks to more than ${limit}, which is the limit for a workbook.`,
        'Save it as CSV.',
      );
    }
    const start = header + 30 + zip.readUInt16LE(header + 26) + zip.readUInt16LE(header + 28);
    const packed = zip.subarray(start, start + packedSize);
    const contents = zip.readUInt16LE(header + 8) === 0 ? packed : await inflate(packed, { maxOutputLength: size + 1 });
    if (crc32(contents) !== zip.readUInt32LE(entry + 16)) throw new Error('a checksum is wrong');
    yield contents;
    entry += 46 + zip.readUInt16LE(entry + 28) + zip.readUInt16LE(entry + 30) + zip.readUInt16LE(entry + 32);
  }
}
