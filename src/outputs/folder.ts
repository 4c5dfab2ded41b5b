import { createReadStream, existsSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { mkdir, mkdtemp, readFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { crc32 } from 'node:zlib';
import { InputError } from '../core/errors.js';

/** Lists what fraudlens wrote in a folder, with checksums, so that it never replaces anything else. */
const RECORD = '.fraudlens-outputs';

export interface Destination {
  readonly folder: string;
  /** Every file that the work may write. One that it leaves out is removed, lest it pass for this run's. */
  readonly names: readonly string[];
  /** The files that the work reads. */
  readonly inputs: readonly string[];
}

/** Where to write the file of a given name. */
export type PathOf = (name: string) => string;

/** Lets `work` write into a staging folder, and moves the files into place only if all of it succeeds. */
export async function writeFolder<Result>(
  destination: Destination,
  work: (pathOf: PathOf) => Promise<Result>,
): Promise<Result> {
  const folder = resolve(destination.folder);
  const checksumOf = checksumCache();
  const staging = await asInputError(destination.folder, async () => {
    await refuseForeignFiles(destination, checksumOf);
    return mkdtemp(join(nearestFolder(folder), '.fraudlens-staging-'));
  });
  const discard = (): void => rmSync(staging, { recursive: true, force: true });
  process.once('exit', discard);
  try {
    const result = await work((name) => join(staging, name));
    const written = destination.names.filter((name) => existsSync(join(staging, name)));
    const checksums = await Promise.all(written.map((name) => checksum(join(staging, name))));
    await asInputError(destination.folder, async () => {
      await refuseForeignFiles(destination, checksumOf);
      await mkdir(folder, { recursive: true });
      const others = (await readRecord(folder)).filter((line) => !destination.names.includes(nameIn(line)));
      // From here on nothing awaits, so that Ctrl-C cannot fall between two files.
      writeFileSync(
        join(staging, RECORD),
        [...others, ...written.map((name, at) => `${checksums[at]} ${name}`)].join('\n'),
      );
      for (const name of destination.names) if (!written.includes(name)) rmSync(join(folder, name), { force: true });
      for (const name of [...written, RECORD]) renameSync(join(staging, name), join(folder, name));
    });
    return result;
  } finally {
    process.off('exit', discard);
    discard();
  }
}

/** Staging happens here, on the same file system, so that a failed run leaves not even an empty folder. */
function nearestFolder(folder: string): string {
  return existsSync(folder) ? folder : nearestFolder(dirname(folder));
}

async function refuseForeignFiles({ folder, names, inputs }: Destination, checksumOf: typeof checksum): Promise<void> {
  const identity = (path: string): string => {
    const { dev, ino } = statSync(path, { bigint: true });
    return `${dev} ${ino}`;
  };
  const read = inputs.filter((input) => existsSync(input)).map(identity);
  const record = await readRecord(folder);
  for (const name of names) {
    const path = join(folder, name);
    if (!existsSync(path)) continue;
    if (read.includes(identity(path))) {
      throw new InputError(`${path} is an input of this run, and would be overwritten.`, 'Choose another --out.');
    }
    if (!record.some((line) => nameIn(line) === name) || !record.includes(`${await checksumOf(path)} ${name}`)) {
      throw new InputError(
        `${path} exists, and fraudlens did not write it or it has been changed since.`,
        'Move it away, or choose another --out.',
      );
    }
  }
}

const nameIn = (line: string): string => line.slice(line.indexOf(' ') + 1);

async function readRecord(folder: string): Promise<string[]> {
  const path = join(folder, RECORD);
  return existsSync(path) ? (await readFile(path, 'utf8')).split('\n').filter(Boolean) : [];
}

async function checksum(path: string): Promise<number> {
  let value = 0;
  for await (const block of createReadStream(path, { highWaterMark: 2 ** 20 })) value = crc32(block, value);
  return value;
}

/** The old files are checked before the work and after it, and are read again only if they were touched meanwhile. */
function checksumCache(): typeof checksum {
  const known = new Map<string, number>();
  return async (path) => {
    const { dev, ino, size, ctimeNs } = statSync(path, { bigint: true });
    const state = [dev, ino, size, ctimeNs].join();
    if (!known.has(state)) known.set(state, await checksum(path));
    return known.get(state) as number;
  };
}

async function asInputError<Result>(folder: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    throw new InputError(`Cannot write to ${folder}: ${error.message}.`, 'Give --out a folder that you can write to.');
  }
}
