import { open, writeFile } from 'node:fs/promises';
import { deserialize, serialize } from 'node:v8';

const LENGTH_BYTES = 4;

/** Writes values to a private file as they come. */
export async function writeSpool(path: string, values: AsyncIterable<unknown>): Promise<void> {
  async function* framed(): AsyncIterable<Buffer> {
    for await (const value of values) {
      const bytes = serialize(value);
      const length = Buffer.alloc(LENGTH_BYTES);
      length.writeUInt32LE(bytes.length);
      yield* [length, bytes];
    }
  }
  await writeFile(path, framed(), { mode: 0o600 });
}

export async function* readSpool<Value>(path: string): AsyncIterable<Value> {
  const file = await open(path);
  try {
    const length = Buffer.alloc(LENGTH_BYTES);
    while ((await file.read(length, 0, LENGTH_BYTES, null)).bytesRead > 0) {
      const bytes = Buffer.allocUnsafeSlow(length.readUInt32LE());
      if ((await file.read(bytes, 0, bytes.length, null)).bytesRead < bytes.length) {
        throw new Error(`${path} is cut short.`);
      }
      yield deserialize(bytes);
    }
  } finally {
    await file.close();
  }
}
