import { writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { InputError } from '../core/errors.js';
import { withoutPasswords } from '../core/passwords.js';
import { type PathOf, writeFolder } from './folder.js';

/** What a call takes beside its workflow's options. */
export interface OutputOptions {
  /** The folder to write to. Without it nothing is written. */
  readonly out?: string;
}

/** A command's folder of files. */
export interface Output {
  readonly command: string;
  /** Every file that it may write, apart from config.json. */
  readonly names: readonly string[];
  /** The files that it reads. Those of `config` are listed already. */
  readonly inputs?: readonly string[];
  /** The arguments and options that repeat the run, as a --config file holds them. */
  readonly config: { readonly files: readonly string[] } & Readonly<Record<string, unknown>>;
}

/** Runs `work`, which writes into `out` through `pathOf`. The files appear, with a config, whole or not at all. */
export async function writeOutput<Result>(
  out: string,
  { command, names, inputs = [], config }: Output,
  work: (pathOf: PathOf) => Promise<Result>,
): Promise<Result> {
  if (typeof out !== 'string' || out === '') throw new InputError(`${command}: option "out" must name a folder.`);
  const destination = { folder: out, names: [...names, 'config.json'], inputs: [...config.files, ...inputs] };
  return writeFolder(destination, async (pathOf) => {
    const result = await work(pathOf);
    const files = config.files.map((file) => (file === '-' ? file : resolve(file)));
    await writeFile(pathOf('config.json'), withoutPasswords(toJson({ command, ...config, files, out: resolve(out) })));
    return result;
  });
}

/** The paths among a call's input, which may also be an array of rows. */
export function filesOf(input: string | readonly unknown[]): string[] {
  return [input].flat().filter((each) => typeof each === 'string');
}

/** JSON for people and programs alike, with typed arrays as plain ones. */
export function toJson(value: unknown): string {
  const plain = (_: string, each: unknown): unknown =>
    ArrayBuffer.isView(each) ? Array.from(each as Float64Array) : each;
  return `${JSON.stringify(value, plain, 2)}\n`;
}
