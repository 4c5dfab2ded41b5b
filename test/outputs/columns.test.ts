import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { detect, scoreFiles } from '../../src/index.js';
import { CARD, quick, rows } from '../support/reports.js';
import { scratchFolder } from '../support/scratch.js';

test('a card that is run together with more digits is masked in every file', async () => {
  const out = scratchFolder();
  await detect(rows, { ...quick, derive: 'pair = concat(card, "90210")', entity: 'pair,card', out });
  const [report, ...others] = ['report.html', 'alerts.csv', 'cases.csv'].map((name) =>
    readFileSync(join(out, name), 'utf8'),
  );
  expect(report).toContain('>****0210<');
  for (const text of [report, ...others]) expect(text).not.toContain(CARD);
});

test('a file of alerts that is scored again gets headings that it does not have', async () => {
  const out = scratchFolder();
  await detect(
    rows.map((row, at) => ({ ...row, score: at % 7, fraudlens_score: at % 5 })),
    { ...quick, out },
  );
  const [header] = readFileSync(join(out, 'alerts.csv'), 'utf8').split('\n');
  expect(header).toContain(',score,fraudlens_score,fraudlens_fraudlens_score,reasons,');
});

test('a formula in the first column stays text in the alerts of detect and of score', async () => {
  const [trained, scored] = [scratchFolder(), scratchFolder()];
  const hostile = rows.map((row, at) => ({ remark: `=1+${at}`, ...row }));
  const { model } = await detect(hostile, { ...quick, out: trained });
  await scoreFiles(model, hostile, { out: scored });
  for (const folder of [trained, scored]) {
    const [, ...lines] = readFileSync(join(folder, 'alerts.csv'), 'utf8').trimEnd().split('\n');
    expect(new Set(lines.map((line) => line.slice(0, 4)))).toEqual(new Set(["'=1+"]));
  }
});
