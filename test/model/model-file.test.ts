import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { Random } from '../../src/core/random.js';
import { detect, InputError, parseModel, serializeModel } from '../../src/index.js';
import { methods } from '../../src/methods/registry.js';
import { loadScorer } from '../../src/runtime.js';
import { orders } from '../support/orders.js';

const rows = orders(700);
const BODY_AT = 48;
const rules = [{ name: 'large', when: 'amount > 500', action: 'block' }];

/** Signs a changed body again, so that the checks behind the checksum are reached. */
function resigned(bytes) {
  bytes.set(createHash('sha256').update(bytes.subarray(BODY_AT)).digest(), BODY_AT - 32);
  return bytes;
}

test.each(methods.map(({ kind }) => kind))(
  'a %s model survives its file, and no damage hangs or crashes the loader',
  async (kind) => {
    const small = {
      'random-forest': { trees: 3 },
      boosting: { trees: 5 },
      'isolation-forest': { trees: 2, sampleSize: 16 },
    }[kind];
    const { model } = await detect(rows, { method: kind, set: small, rules, windows: '1d' });
    const bytes = await serializeModel(model);
    expect(await parseModel(bytes)).toEqual(model);

    const random = new Random(1);
    for (let round = 0; round < 120; round++) {
      const damaged = bytes.slice(0, round % 10 ? undefined : BODY_AT + random.below(bytes.length - BODY_AT));
      for (let flips = 1 + random.below(3); flips > 0; flips--) {
        damaged[BODY_AT + random.below(damaged.length - BODY_AT)] ^= 1 + random.below(255);
      }
      await expect(parseModel(damaged)).rejects.toThrow(/damaged/);
      try {
        const scorer = await loadScorer(resigned(damaged));
        expect(['allow', 'review', 'block']).toContain(scorer.decide({ ...rows[0], amount: 900 }).action);
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    }
  },
);

test('an empty file, another kind of file and a newer format are each named', async () => {
  await expect(parseModel(new Uint8Array(), 'm')).rejects.toThrow('m is not a fraudlens model: it is empty');
  await expect(parseModel(Buffer.from('id,amount\n'), 'm')).rejects.toThrow('m is not a fraudlens model');
  await expect(parseModel(Buffer.from('fraudlens model\x09'), 'm')).rejects.toThrow(/format 9.*\nUpgrade/);
});
