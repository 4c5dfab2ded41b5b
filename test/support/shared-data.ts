import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { test } from 'vitest';

const DATA = resolve(import.meta.dirname, '../../../shared/data');

export const sharedData = (file) => resolve(DATA, file);

/** A test on the public data sets, which are not part of the repository. */
export function testWithSharedData(name, body) {
  test(name, (context) => {
    context.skip(!existsSync(DATA), 'the public data sets are not in ../shared/data');
    return body(context);
  });
}
