import fc from 'fast-check';
import { expect, test } from 'vitest';
import { countLevels } from '../../src/core/table.js';
import { Dictionary } from '../../src/table/dictionary.js';

test('numbers get the codes and levels of their texts, whether or not they keep rising', () => {
  const rising = fc
    .uniqueArray(fc.maxSafeNat(), { maxLength: 200, size: 'max' })
    .map((all) => all.sort((a, b) => a - b));
  const others = fc.array(fc.constantFrom(0, 7, -3, 1.5, 2 ** 40, 1e21, '7', 'x', Number.NaN), { maxLength: 3 });
  const property = fc.property(rising, others, (first, rest) => {
    const [dictionary, values] = [new Dictionary(), [...first, ...rest]];
    const codes = values.map((value) =>
      typeof value === 'string' ? dictionary.add(value) : dictionary.addNumber(value),
    );
    const column = dictionary.column('id', Int32Array.from(codes));
    const levels = [...new Set(values.map(String))].filter((text) => text !== 'NaN');
    expect(countLevels(column)).toBe(levels.length);
    expect(codes).toEqual(values.map((value) => levels.indexOf(String(value))));
    expect({ ...column }).toEqual({ kind: 'text', name: 'id', codes: column.codes, levels });
  });
  fc.assert(property, { seed: 1 });
});
