import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { writeFolder } from '../../src/outputs/folder.js';
import { scratchFolder } from '../support/scratch.js';

const write = (folder, files, inputs = []) =>
  writeFolder({ folder, names: ['a.txt', 'b.txt'], inputs }, async (pathOf) => {
    for (const [name, text] of Object.entries(files)) writeFileSync(pathOf(name), text);
    if (files['a.txt'] === 'fail') throw new Error('failed');
  });

test('a run replaces all of an earlier run, and a failed one leaves it whole', async () => {
  const folder = join(scratchFolder(), 'deep/run');
  await write(folder, { 'a.txt': '1', 'b.txt': '1' });
  await expect(write(folder, { 'a.txt': 'fail' })).rejects.toThrow('failed');
  expect(readFileSync(join(folder, 'a.txt'), 'utf8')).toBe('1');
  await write(folder, { 'a.txt': '2' });
  expect(readdirSync(folder).sort()).toEqual(['.fraudlens-outputs', 'a.txt']);
});

test('a failed first run leaves no folder', async () => {
  const parent = scratchFolder();
  await expect(write(join(parent, 'run'), { 'a.txt': 'fail' })).rejects.toThrow('failed');
  expect(readdirSync(parent)).toEqual([]);
});

test("a stranger's file, an edited output and an input are never replaced", async () => {
  const [foreign, edited, read] = [scratchFolder(), scratchFolder(), scratchFolder()];
  writeFileSync(join(foreign, 'b.txt'), 'mine');
  await expect(write(foreign, { 'a.txt': '1' })).rejects.toThrow(/b\.txt exists/);
  expect(existsSync(join(foreign, 'a.txt'))).toBe(false);

  await write(edited, { 'a.txt': '1' });
  writeFileSync(join(edited, 'a.txt'), '2');
  await expect(write(edited, { 'a.txt': '3' })).rejects.toThrow(/changed since/);

  await write(read, { 'a.txt': '1' });
  symlinkSync(join(read, 'a.txt'), join(read, 'link'));
  await expect(write(read, { 'a.txt': '2' }, [join(read, 'link')])).rejects.toThrow(/is an input/);
});

test('a file in the way of the folder is named', async () => {
  const file = join(scratchFolder(), 'run');
  writeFileSync(file, '');
  await expect(write(file, {})).rejects.toThrow(/Cannot write to .*run/);
});

test('an old output that is edited while the run works is kept', async () => {
  const folder = scratchFolder();
  await write(folder, { 'a.txt': '1' });
  const run = writeFolder({ folder, names: ['a.txt'], inputs: [] }, async () => {
    await setTimeout(20);
    writeFileSync(join(folder, 'a.txt'), '2');
  });
  await expect(run).rejects.toThrow(/changed since/);
  expect(readFileSync(join(folder, 'a.txt'), 'utf8')).toBe('2');
});
