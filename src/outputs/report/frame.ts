import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import { text as styles } from '../../../built/text/report.page.css.js';
import { text as script } from '../../../built/text/report.page.js';
import { countOf } from '../../core/wording.js';
import { type Content, html, ownCode } from './html.js';

export interface Subject {
  readonly files: readonly string[];
  readonly rows: number;
}

/** One file that needs nothing else. Its policy lets only our script run, and lets nothing connect. */
export function reportPage(command: string, { files, rows }: Subject, body: Content): string {
  const hash = createHash('sha256').update(script).digest('base64');
  const policy = `default-src 'none'; script-src 'sha256-${hash}'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'`;
  const [first = 'transactions', ...others] = files.map((file) => (file === '-' ? 'standard input' : basename(file)));
  const source = others.length > 0 ? `${first} and ${countOf(others.length, 'more file')}` : first;
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${source}: fraudlens ${command}</title>
<link rel="icon" href="data:,">
${ownCode('style', styles)}
</head>
<body>
<header><span><strong>fraudlens</strong> ${command}</span><span>${source} · ${countOf(rows, 'row')}</span></header>
<main>${body}</main>
<footer>
<noscript>The charts need JavaScript. </noscript>The figures behind this page are in result.json, and config.json repeats the run.
Charts by Observable Plot and D3 (ISC licence, © Observable, Inc. and Mike Bostock).
</footer>
${ownCode('script', script)}
</body>
</html>
`.toString();
}
