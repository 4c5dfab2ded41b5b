import { readFile, stat } from 'node:fs/promises';
import { InputError } from '../core/errors.js';
import type { FraudModel } from './model.js';
import { LARGEST_MODEL_BYTES, parseModel } from './model-file.js';

/** Opens a model file. Kept apart from the format, since the runtime has no file system. */
export async function readModel(path: string): Promise<{ model: FraudModel; bytes: Uint8Array }> {
  const refuse = (error: NodeJS.ErrnoException): never => {
    const cause = error.code === 'ENOENT' ? 'there is no such file' : error.message;
    throw new InputError(`Cannot read the model ${path}: ${cause}.`, 'Give the model.fraudlens that detect wrote.');
  };
  const { size } = await stat(path).catch(refuse);
  if (size > LARGEST_MODEL_BYTES) throw new InputError(`${path} is larger than the limit of 1 GiB for a model.`);
  const bytes = await readFile(path).catch(refuse);
  return { model: await parseModel(bytes, path), bytes };
}
