/** npm run bench -- [--ours] [CASE or FILE of cases/...]: times us beside the Python peers, or with --ours alone. */
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { buildSync } from 'esbuild';
import type { BenchCase, Measurement, Quality } from './case.js';
import { printHeadings, printRow } from './markdown.js';
import { INPUTS, measurePeers, prepareInputs, SHARED } from './peers.js';

/** Bundled as the package is, so that no TypeScript loader adds to the time or the memory. */
function measureOurs(file: string, name: string): Measurement {
  const contents = `import { cases } from './cases/${file}'; import { measure } from './measure.ts';
    const [name, folder, data] = process.argv.slice(2);
    console.log(JSON.stringify(await measure(cases.find((each) => each.name === name), folder, data)));`;
  const outfile = '.bench/case.mjs';
  const stdin = { contents, resolveDir: 'bench' };
  buildSync({ stdin, outfile, bundle: true, format: 'esm', platform: 'node', packages: 'external' });
  const args = [outfile, name, INPUTS, join(SHARED, 'data')];
  return JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] }));
}

const cost = ({ seconds, peakMiB }: Measurement): string => `${seconds.toPrecision(3)} s, ${Math.round(peakMiB)} MiB`;
const figures = (quality: Quality): string =>
  Object.entries(quality)
    .map(([name, value]) => `${name} ${Number(value.toPrecision(6))}`)
    .join(', ');

function compare(benchCase: BenchCase, ours: Measurement): string[] {
  const peers = measurePeers(benchCase);
  const ratio = peers[0].seconds / ours.seconds;
  const qualities = peers.map(({ quality }) => quality);
  const misses = [
    ratio < benchCase.target && 'speed',
    !benchCase.holds(ours.quality, qualities) && 'quality',
    ours.peakMiB > (benchCase.mostMiB ?? Infinity) && 'memory',
  ].filter(Boolean);
  const verdict = misses.length > 0 ? `MISSED: ${misses.join(', ')}` : 'met';
  return [cost(peers[0]), figures(peers[0].quality), `${ratio.toFixed(1)}x`, `${benchCase.target}x`, verdict];
}

const { values, positionals } = parseArgs({ options: { ours: { type: 'boolean' } }, allowPositionals: true });
const peerHeadings = values.ours ? [] : ['Fastest peer', 'Its quality', 'Ratio', 'Target', 'Result'];
const headings = ['Case', 'fraudlens', 'Quality', ...peerHeadings];

prepareInputs();
printHeadings(headings);
for (const file of readdirSync('bench/cases')) {
  const { cases }: { cases: BenchCase[] } = await import(`./cases/${file}`);
  for (const benchCase of cases) {
    if (positionals.length > 0 && !positionals.some((name) => name === benchCase.name || `${name}.ts` === file)) {
      continue;
    }
    const ours = measureOurs(file, benchCase.name);
    printRow([benchCase.name, cost(ours), figures(ours.quality), ...(values.ours ? [] : compare(benchCase, ours))]);
  }
}
