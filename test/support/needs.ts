import { describe, test } from 'vitest';

/** A `describe` for suites that need another program. Without it they skip and say `howToGet`; in CI they fail. */
export function describeWith(program: unknown, howToGet: string) {
  if (program) return describe;
  return (name: string) =>
    test(name, (context) => {
      if (process.env.CI === 'true') throw new Error(howToGet);
      console.warn(`Skipped "${name}". ${howToGet}.`);
      context.skip(howToGet);
    });
}
