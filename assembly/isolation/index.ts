// Each tree is complete and implicit: node n has children 2n and 2n + 1, so a walk has no branch to mispredict.
// Trees come in groups of eight, interleaved: a group has 64 bytes for each n, in which each tree has the byte offset of
// its column and then its threshold. `lengths` holds a path length for every node, tree after tree.

/** `place` is 64 times the node's number, and `tree` is the address of that tree's node 0. */
function descend(tree: usize, place: usize, row: usize): usize {
  const at = tree + place;
  return (place << 1) + (usize(load<f32>(row + load<u32>(at)) > load<f32>(at, 4)) << 6);
}

function lengthAt(lengths: usize, tree: i32, depth: i32, place: usize): f64 {
  return load<f32>(lengths + (usize(tree) << (depth + 3)) + (place >> 4));
}

function toScore(totalLength: f64, scale: f64): f64 {
  return Math.exp(totalLength * scale);
}

/** Walks a whole group at once, since each walk is a chain of loads that wait for one another. */
export function scoreRows(
  from: i32,
  to: i32,
  thread: i32,
  x: usize,
  cols: i32,
  nodes: usize,
  lengths: usize,
  trees: i32,
  depth: i32,
  scale: f64,
  out: usize,
): void {
  memory.fill(out + (usize(from) << 3), 0, usize(to - from) << 3);
  for (let tree = 0; tree < trees; tree += 8) {
    const group = nodes + (usize(tree) << (depth + 3));
    const ends = lengths + (usize(tree) << (depth + 3));
    for (let index = usize(from); index < usize(to); index++) {
      store<f64>(
        out + (index << 3),
        load<f64>(out + (index << 3)) + walkGroup(group, ends, depth, x + index * usize(cols) * 4),
      );
    }
  }
  for (let index = usize(from); index < usize(to); index++) {
    store<f64>(out + (index << 3), toScore(load<f64>(out + (index << 3)), scale));
  }
}

function walkGroup(group: usize, lengths: usize, depth: i32, row: usize): f64 {
  let a: usize = 64;
  let b = a;
  let c = a;
  let d = a;
  let e = a;
  let f = a;
  let g = a;
  let h = a;
  for (let level = 0; level < depth; level++) {
    a = inline.always(descend(group, a, row));
    b = inline.always(descend(group + 8, b, row));
    c = inline.always(descend(group + 16, c, row));
    d = inline.always(descend(group + 24, d, row));
    e = inline.always(descend(group + 32, e, row));
    f = inline.always(descend(group + 40, f, row));
    g = inline.always(descend(group + 48, g, row));
    h = inline.always(descend(group + 56, h, row));
  }
  const first = lengthAt(lengths, 0, depth, a) + lengthAt(lengths, 1, depth, b);
  const second = lengthAt(lengths, 2, depth, c) + lengthAt(lengths, 3, depth, d);
  const third = lengthAt(lengths, 4, depth, e) + lengthAt(lengths, 5, depth, f);
  return first + second + (third + (lengthAt(lengths, 6, depth, g) + lengthAt(lengths, 7, depth, h)));
}

/** Credits each split's column with the change in expected path length, then scales the credits to the score. */
export function explainRows(
  from: i32,
  to: i32,
  thread: i32,
  x: usize,
  cols: i32,
  nodes: usize,
  lengths: usize,
  trees: i32,
  depth: i32,
  scale: f64,
  out: usize,
): void {
  for (let index = from; index < to; index++) {
    const row = x + usize(index * cols) * 4;
    const credits = out + usize(index * (cols + 1)) * 8;
    memory.fill(credits, 0, usize(cols) * 8);
    let expected: f64 = 0;
    let total: f64 = 0;
    for (let tree = 0; tree < trees; tree++) {
      const root = nodes + (usize(tree & ~7) << (depth + 3)) + (usize(tree & 7) << 3);
      let place: usize = 64;
      expected += lengthAt(lengths, tree, depth, place);
      for (let level = 0; level < depth; level++) {
        const credit = credits + 2 * load<u32>(root + place);
        const before = lengthAt(lengths, tree, depth, place);
        place = descend(root, place, row);
        store<f64>(credit, load<f64>(credit) + lengthAt(lengths, tree, depth, place) - before);
      }
      total += lengthAt(lengths, tree, depth, place);
    }
    const base = toScore(expected, scale);
    const slope = total === expected ? base * scale : (toScore(total, scale) - base) / (total - expected);
    for (let col: usize = 0; col < usize(cols); col++) {
      store<f64>(credits + col * 8, load<f64>(credits + col * 8) * slope);
    }
    store<f64>(credits + usize(cols) * 8, base);
  }
}
