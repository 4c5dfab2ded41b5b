export type NumberArray =
  Float64Array | Float32Array | Int32Array | Uint32Array | Int16Array | Uint16Array | Int8Array | Uint8Array;

const WORDS_OF_SIZE = { 1: Uint8Array, 2: Uint16Array, 4: Int32Array, 8: Float64Array };

/** V8 keeps a loop fast for at most four types of array, so values are moved as words of their size. */
function asWords({ BYTES_PER_ELEMENT, buffer, byteOffset, length }: NumberArray): NumberArray {
  return new WORDS_OF_SIZE[BYTES_PER_ELEMENT as keyof typeof WORDS_OF_SIZE](buffer as ArrayBuffer, byteOffset, length);
}

/** The values at `indexes`, in an array of the same type. */
export function gather<Values extends NumberArray>(values: Values, indexes: ArrayLike<number>): Values {
  const picked = new (values.constructor as new (length: number) => Values)(indexes.length);
  const [from, to] = [asWords(values), asWords(picked)];
  for (let at = 0; at < indexes.length; at++) to[at] = from[indexes[at]];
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

/** For each index below `count`, 1 if it is among `indexes`. */
export function marksOf(indexes: Int32Array, count: number): Uint8Array {
  const marks = new Uint8Array(count);
  for (let at = 0; at < indexes.length; at++) marks[indexes[at]] = 1;
  return marks;
}

export function sum(values: ArrayLike<number>): number {
  let total = 0;
  for (let index = 0; index < values.length; index++) total += values[index];
  return total;
}

export function sumOver<Item>(items: Iterable<Item>, size: (item: Item) => number): number {
  let total = 0;
  for (const item of items) total += size(item);
  return total;
}

export function meanOf(values: ArrayLike<number>): number {
  return sum(values) / values.length;
}

/** The deviation is that of the values themselves (n), and not an estimate of their population's. */
export function meanAndDeviation(values: ArrayLike<number> & Iterable<number>): { mean: number; deviation: number } {
  const mean = meanOf(values);
  return { mean, deviation: Math.sqrt(sumOver(values, (value) => (value - mean) ** 2) / values.length) };
}

/** The items under their keys, each group in the order given. Node 20 has no `Map.groupBy`. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The items in order, at most `size` at a time. */
export function* slicesOf<Item>(items: readonly Item[], size: number): Generator<Item[]> {
  for (let done = 0; done < items.length; done += size) yield items.slice(done, done + size);
}

/** How often each value occurs, in the order of their first occurrences. */
export function countEach<Value>(values: Iterable<Value>): Map<Value, number> {
  const counts = new Map<Value, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

/** Each value once, ascending. */
export function distinct(values: Iterable<number>): number[] {
  return [...new Set(values)].sort((a, b) => a - b);
}

/** The least and the greatest value, leaving out NaN. */
export function extent(values: ArrayLike<number>): [low: number, high: number] {
  let [low, high] = [Infinity, -Infinity];
  for (let index = 0; index < values.length; index++) {
    if (values[index] < low) low = values[index];
    if (values[index] > high) high = values[index];
  }
  return [low, high];
}

/** The same among some `rows`, with no copy of their values. */
export function extentAt(values: Float64Array, rows: Int32Array): [low: number, high: number] {
  let [low, high] = [Infinity, -Infinity];
  for (let at = 0; at < rows.length; at++) {
    if (values[rows[at]] < low) low = values[rows[at]];
    if (values[rows[at]] > high) high = values[rows[at]];
  }
  return [low, high];
}

/** The entries of `indexes` that pass. Several times faster than a typed array's own `filter`. */
export function keepWhere(indexes: Int32Array, passes: (index: number) => boolean): Int32Array {
  const kept = new Int32Array(indexes.length);
  let found = 0;
  for (let at = 0; at < indexes.length; at++) if (passes(indexes[at])) kept[found++] = indexes[at];
  return found === kept.length ? kept : kept.slice(0, found);
}

/**
 * The `rows` whose values lie from `from` up to but not including `until`, as NaN never does. It makes no call for each
 * row, and where those rows stand together, as a period's mostly do, no copy.
 */
export function keepWithin(
  rows: Int32Array,
  values: ArrayLike<number>,
  from = -Infinity,
  until = Infinity,
): Int32Array {
  let [count, start, end] = [0, 0, 0];
  for (let at = 0; at < rows.length; at++) {
    const value = values[rows[at]];
    if (!(value >= from && value < until)) continue;
    if (count++ === 0) start = at;
    end = at + 1;
  }
  if (end - start === count) return rows.subarray(start, end);
  const kept = new Int32Array(count);
  for (let at = start, found = 0; at < end; at++) {
    const value = values[rows[at]];
    if (value >= from && value < until) kept[found++] = rows[at];
  }
  return kept;
}

/** The union of two ascending lists that share no entry. */
export function merged(first: Int32Array, second: Int32Array): Int32Array {
  if (second.length === 0) return first;
  const both = new Int32Array(first.length + second.length);
  let [a, b] = [0, 0];
  // Where all of one come first, as training rows do, there is nothing to compare.
  if (first[first.length - 1] > second[0]) {
    while (a < first.length && b < second.length) both[a + b] = first[a] < second[b] ? first[a++] : second[b++];
  }
  both.set(first.subarray(a), a + b);
  both.set(second.subarray(b), first.length + b);
  return both;
}

/** At most `most` entries, spread evenly from the first to the last. */
export function evenlySpaced(indexes: Int32Array, most: number): Int32Array {
  if (indexes.length <= most) return indexes;
  return range(most).map((at) => indexes[Math.floor((at * indexes.length) / most)]);
}

/** A copy of the values, less those that are NaN. */
export function withoutMissing(values: ArrayLike<number>): Float64Array {
  const known = new Float64Array(values.length);
  let count = 0;
  for (let index = 0; index < values.length; index++) if (!Number.isNaN(values[index])) known[count++] = values[index];
  return known.subarray(0, count);
}

/** The `indexes` by their ascending `keys`, and in the given order among equals. They often are so already. */
export function orderedBy(indexes: Int32Array, keys: Float64Array): Int32Array {
  let ordered = 1;
  while (ordered < indexes.length && keys[indexes[ordered]] >= keys[indexes[ordered - 1]]) ordered++;
  return ordered < indexes.length ? indexes.toSorted((a, b) => keys[a] - keys[b]) : indexes;
}
