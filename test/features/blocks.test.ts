import { expect, test } from 'vitest';
import { Workspace } from '../../src/compute/workspace.js';
import { Random } from '../../src/core/random.js';
import { Blocks } from '../../src/features/history/blocks.js';

test('blocks that all keep doubling never overlap, and take little more than their last sizes', () => {
  const [space, random] = [new Workspace(), new Random(1)];
  const [blocks, before] = [new Blocks(space), space.bytes];
  const bytesOf = (doublings) => 520 + 120 * 2 ** doublings;
  const held = Array.from({ length: 4000 }, () => ({ start: blocks.take(bytesOf(0)), doublings: 0 }));
  for (let round = 0; round < 7; round++) {
    for (const block of random.shuffle(held)) {
      const start = blocks.take(bytesOf(block.doublings + 1));
      blocks.giveBack(block.start, bytesOf(block.doublings++));
      block.start = start;
    }
    held.sort((a, b) => a.start - b.start);
    expect(held.filter(({ start, doublings }, at) => start + bytesOf(doublings) > held[at + 1]?.start)).toEqual([]);
  }
  expect(blocks.bytes).toBe(4000 * bytesOf(7));
  // Without joining, it is over twice.
  expect(space.bytes - before).toBeLessThan(1.4 * blocks.bytes);
});
