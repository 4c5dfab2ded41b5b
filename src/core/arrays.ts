export type NumberArray =
  Float64Array | Float32Array | Int32Array | Uint32Array | Int16Array | Uint16Array | Int8Array | Uint8Array;

/** The values at `indexes`, in an array of the same type. */
export function gather<Values extends NumberArray>(values: Values, indexes: ArrayLike<number>): Values {
  const picked = new (values.constructor as new (length: number) => Values)(indexes.length);
  for (let at = 0; at < indexes.length; at++) picked[at] = values[indexes[at]];
  return picked;
}

/** The indexes below `count` that pass, ascending. */
export function indexesWhere(count: number, passes: (index: number) => boolean): Int32Array {
  const indexes = new Int32Array(count);
  let found = 0;
  for (let index = 0; index < count; index++) if (passes(index)) indexes[found++] = index;
  return found === count ? indexes : indexes.slice(0, found);
}

export function range(count: number): Int32Array {
  const indexes = new Int32Array(count);
  for (let index = 0; index < count; index++) indexes[index] = index;
  return indexes;
}

export function sum(values: ArrayLike<number>): number {
  let total = 0;
  for (let index = 0; index < values.length; index++) total += values[index];
  return total;
}
