import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openSource } from '../../src/table/source.js';
import { fileOf, linesOf, loaded, loadedText, plain } from '../support/tables.js';

const CLEAN = 'id,shop,amount,fraud\nA1,Zoë,12.5,0\nA2,Books,1200,1\n';
const EXPECTED = { id: ['A1', 'A2'], shop: ['Zoë', 'Books'], amount: [12.5, 1200], fraud: [0, 1] };

test.each(
  Object.entries({
    clean: CLEAN,
    gzip: gzipSync(CLEAN),
    semicolons: CLEAN.replaceAll(',', ';').replace('12.5', '12,5').replace('1200', '1.200'),
    tabs: CLEAN.replaceAll(',', '\t'),
    pipes: CLEAN.replaceAll(',', '|'),
    carets: CLEAN.replaceAll(',', '^'),
    "Hive's delimiter": CLEAN.replaceAll(',', '\x01'),
    spaces: CLEAN.replace(/[^,\n]+/g, '"$&"').replaceAll(',', ' '),
    'a sep line': `sep=;\n${CLEAN.replaceAll(',', ';')}`,
    'Windows line ends': CLEAN.replaceAll('\n', '\r\n'),
    'old Mac line ends': CLEAN.replaceAll('\n', '\r'),
    'no last line end': CLEAN.trimEnd(),
    'a byte-order mark': `\ufeff${CLEAN}`,
    'every cell quoted': CLEAN.replace(/[^,\n]+/g, '"$&"'),
    padding: CLEAN.replace(/[^,\n]+/g, ' $& '),
    'padding around quotes': CLEAN.replace(/[^,\n]+/g, ' " $& " '),
    'trailing delimiters': CLEAN.replaceAll('\n', ',\n'),
    'empty rows': CLEAN.replaceAll('\n', '\n\n,,,\n'),
    'title rows': `Orders\nAccount,1234\n\n${CLEAN}`,
    'padded title rows': `Orders,,,\nMade by,Finance,,\n${CLEAN}`,
    'a repeated header': CLEAN.replace('A2', 'id,shop,amount,fraud\nA2'),
    'a repeated header behind a byte-order mark': CLEAN.replace('A2', '\ufeffid,shop,amount,fraud\nA2'),
    'the same in quotes': CLEAN.replace('A2', '\ufeff"id","shop","amount","fraud"\nA2'),
    'a frame': `+---+---+\n${CLEAN.replace(/.+/g, (line) => `${line.replaceAll(',', '|')}|\n+---+---+`)}`,
    "sqlcmd's rule and count": `${CLEAN.replace('\n', '\n--,----,------,-----\n')}\n(2 rows affected)\n`,
    "psql's rule and count": `${CLEAN.replaceAll(',', ' | ').replace('\n', '\n---+------+--------+------\n')}(2 rows)\n`,
    'currency signs': CLEAN.replace('12.5', '$12.50').replace('1200', '"$1,200.00"'),
    'labels in words': CLEAN.replace(',0\n', ', No\n').replace(',1\n', ',YES\n'),
  }),
)('a file with %s gives the clean result', async (_, contents) => {
  expect((await loadedText(contents)).columns).toEqual(EXPECTED);
});

test.each([
  ['', /input.csv is empty/],
  ['id,amount\n', /input.csv has no rows/],
  ['A1,12.5\nA2,13.5\n', /line 1 holds values where the column names should be/],
  [CLEAN.replace(/.+/g, '"$&"'), /each whole line in one cell/],
  [CLEAN.replaceAll('\n', ';;\n'), /each whole line in one cell/],
  [`${CLEAN}A3,Books\n`, /line 4 has 2 cells, and the header has 4.*--short-rows/s],
  [`${CLEAN}Made on Monday,,,\n`, /line 4 has 1 cell.*--short-rows/s],
  [`${CLEAN}A3,Books,1,200.50,0\n`, /line 4 has 5 cells/],
  [`${CLEAN}Total,,1212.5,\n\n`, /line 4 looks like a total.*--total-rows/s],
  [`${CLEAN},,1212.5,\n`, /line 4 looks like a total/],
  [`${CLEAN}A3,"Books,5,0\nA4,Toys,6,0\n`, /line 4: a quote is not closed/],
  [`${CLEAN}A3,"Books,5,0\nA4,"Toys",6,0\n`, /line 4: a quote is not closed/],
  [
    `${CLEAN}A3,"Two\nlines",5,0\nA4,Toys,12.5O,0\n`,
    /line 6, column "amount": "12.5O" is not a number.*--ignore amount/s,
  ],
  [`${CLEAN}A3,Toys,card 4111111111111111,0\n`, /"card \*\*\*\*1111" is not a number/],
  [`${CLEAN}A3,Toys,Infinity,0\n`, /"Infinity" is not a number/],
  [`${CLEAN}A3,Toys,5,2\n`, /line 4, column "fraud": "2" is not a label/],
  [`${CLEAN}A3,Toys,$5,0\nA4,Toys,€5,0\n`, /line 5.*is in €, and earlier rows are in \$/],
  [Buffer.from(CLEAN, 'latin1'), /line 2 is not UTF-8.*--encoding/s],
  [Buffer.from(CLEAN, 'utf16le'), /is not UTF-8.*--encoding utf-16/s],
  [gzipSync(CLEAN).subarray(0, 30), /cannot be read: unexpected end/],
])('bad file %# is refused with its cause and place', async (contents, message) => {
  await expect(loadedText(contents)).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringMatching(message),
  });
});

test('each flag settles its doubt, and what it skips is reported', async () => {
  const short = `${CLEAN}A3,Books\n`;
  const skipped = await loadedText(short, { shortRows: 'skip' });
  expect(skipped.columns).toEqual(EXPECTED);
  expect(skipped.warnings).toEqual([expect.stringMatching(/skipped: 1, the first at .*line 4/)]);
  expect((await loadedText(short, { shortRows: 'pad' })).columns.amount).toEqual([12.5, 1200, null]);
  const total = `${CLEAN}Total,,1212.5,\n`;
  expect((await loadedText(total, { totalRows: 'skip' })).columns).toEqual(EXPECTED);
  expect((await loadedText(total, { totalRows: 'keep' })).columns.amount).toEqual([12.5, 1200, 1212.5]);
  expect((await loadedText(`a,b,c,d\n${CLEAN}`, { headerLine: 2 })).columns).toEqual(EXPECTED);
  expect((await loadedText(CLEAN.replaceAll(',', '~'), { delimiter: '~' })).columns).toEqual(EXPECTED);
  expect((await loadedText(Buffer.from(CLEAN, 'latin1'), { encoding: 'windows-1252' })).columns).toEqual(EXPECTED);
  expect((await loadedText(Buffer.from(`\ufeff${CLEAN}`, 'utf16le'), { encoding: 'utf-16' })).columns).toEqual(
    EXPECTED,
  );
});

test('a merchant named Total and a quote inside a cell are ordinary', async () => {
  const { columns } = await loadedText('shop,item,amount\nTotal,fuel,40\nBooks,5" screen,9\n');
  expect(columns).toEqual({ shop: ['Total', 'Books'], item: ['fuel', '5" screen'], amount: [40, 9] });
});

test('blank and repeated names become distinct', async () => {
  const { columns, warnings } = await loadedText(',amount,amount\n7,1,2\n9,3,4\n');
  expect(columns).toEqual({ unnamed_1: [7, 9], amount: [1, 3], amount_3: [2, 4] });
  expect(warnings).toHaveLength(1);
});

test('any quoted cells come back as they were', async () => {
  const text = fc.string({ unit: fc.constantFrom(...'ab",;\t\n\ré€ ') }).map((inner) => `x${inner}x`);
  const property = fc.asyncProperty(fc.array(fc.tuple(text, text), { minLength: 1 }), async (rows) => {
    const lines = rows.map((cells) => cells.map((cell) => `"${cell.replaceAll('"', '""')}"`).join());
    const { columns } = await loadedText(`first,second\n${lines.join('\n')}\n`);
    expect(columns).toEqual({ first: rows.map(([first]) => first), second: rows.map(([, second]) => second) });
  });
  await fc.assert(property, { seed: 2, numRuns: 100 });
});

test('rows, cells and line numbers survive the edges of blocks', async () => {
  const note = (row) => `a "${'long '.repeat(row % 40)}"\nnote`;
  const body = `n,note\n${linesOf(30_000, (row) => `${row},"${note(row).replaceAll('"', '""')}"`)}`;
  const source = await openSource(fileOf(body));
  const types = [{ name: ' N ', kind: 'number' } as const];
  expect(plain(await source.read(types))[' N ']).toEqual([...Array(30_000).keys()]);
  expect(await source.cells([29_999, 7, 15_000, 7])).toEqual(
    [29_999, 7, 15_000, 7].map((row) => [`${row}`, note(row)]),
  );
  const some = [];
  for await (const chunk of source.chunks(types, {}, { from: 9000, until: 21_000 })) some.push(...plain(chunk)[' N ']);
  expect(some).toEqual(Array.from({ length: 12_000 }, (_, at) => 9000 + at));
  expect((await source.load({}, {}, 25)).table.rows).toBe(25);
  await source.close();
  await expect(loaded(fileOf(`${body}x,y\n`))).rejects.toThrow(/line 60002, column "n"/);
});
