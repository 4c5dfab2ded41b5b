import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build } from 'esbuild';
import { EMBEDDED_INPUTS } from './notices.js';

const EMBEDDED = /\.(worker\.ts|page\.tsx?|page\.css)$/;

/**
 * Bundles each NAME.worker.ts, NAME.page.ts(x) and NAME.page.css under src/ into the string `text` of
 * built/text/NAME.worker.js, NAME.page.js or NAME.page.css.js. Held as text, they survive a user's own bundler.
 */
export async function embedScripts(): Promise<void> {
  mkdirSync('built/text', { recursive: true });
  const entries = readdirSync('src', { recursive: true, encoding: 'utf8' }).filter((file) => EMBEDDED.test(file));
  const inputs: string[] = [];
  // In order of name, since training/'s worker holds that of compute/.
  for (const entry of entries.sort()) {
    const { outputFiles, metafile } = await build({
      entryPoints: [`src/${entry}`],
      platform: entry.endsWith('.worker.ts') ? 'node' : 'browser',
      bundle: true,
      minify: true,
      write: false,
      metafile: true,
    });
    const target = `built/text/${basename(entry).replace(/\.tsx?$/, '')}`;
    writeFileSync(`${target}.js`, `export const text = ${JSON.stringify(outputFiles[0].text)};\n`);
    writeFileSync(`${target}.d.ts`, 'export const text: string;\n');
    inputs.push(...Object.keys(metafile.inputs));
  }
  writeFileSync(EMBEDDED_INPUTS, JSON.stringify(inputs));
}
