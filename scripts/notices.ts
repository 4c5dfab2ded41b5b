import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Where the build of the embedded scripts lists the files that went into them. */
export const EMBEDDED_INPUTS = 'built/text/inputs.json';

/** Writes the licence of every package whose code is copied into dist/. */
export function writeNotices(bundled: readonly string[]): void {
  const inputs: string[] = [...bundled, ...JSON.parse(readFileSync(EMBEDDED_INPUTS, 'utf8'))];
  const packages = new Set(inputs.flatMap((file) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const notices = [...packages].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const texts = readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
    const licences = texts.map((file) => readFileSync(join(folder, file), 'utf8'));
    return [`${name} ${version} (${license})`, ...licences].join('\n\n');
  });
  writeFileSync('dist/THIRD-PARTY-NOTICES.txt', notices.join(`\n\n${'-'.repeat(80)}\n\n`));
}
