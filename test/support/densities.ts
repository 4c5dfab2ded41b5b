import { expect } from 'vitest';
import { matrix } from '../../src/core/matrix.js';
import { Random } from '../../src/core/random.js';
import answers from '../fixtures/densities.json' with { type: 'json' };

export const peer = { ...answers, x: matrix(answers.x) };

export function expectClose(found, wanted, digits = 3) {
  expect([...found]).toEqual([...wanted].map((value) => expect.closeTo(value, digits)));
}

/** For each [rows, centre], that many rows of unit normal noise about the centre. */
export function blobs(groups, seed = 1) {
  const random = new Random(seed);
  const draw = ([rows, centre]) => Array.from({ length: rows }, () => centre.map((value) => value + random.normal()));
  return matrix(groups.flatMap(draw));
}
