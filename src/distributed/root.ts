import { lstatSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { InputError } from '../core/errors.js';

export function resolveRoot(root: string): string {
  if (!statSync(root, { throwIfNoEntry: false })?.isDirectory()) {
    throw new InputError(
      `--root ${root} is not a folder.`,
      'Name the shared folder that holds the inputs and outputs.',
    );
  }
  return realpathSync(root);
}

/** Where a path leads once links are followed, even if its last parts do not exist yet. */
function destinationOf(path: string): string {
  if (lstatSync(path, { throwIfNoEntry: false })) return realpathSync(path);
  return join(destinationOf(dirname(path)), basename(path));
}

export function requireWithin(root: string, path: string): void {
  // A ".." after a link would lead the file system somewhere other than where it leads as text.
  const way = path === resolve(path) ? relative(root, destinationOf(path)) : '..';
  if (way.split(sep)[0] === '..' || isAbsolute(way)) {
    throw new InputError(
      `${path} lies outside this worker's root, ${root}.`,
      'Keep inputs and --out under the --root of every worker.',
    );
  }
}
