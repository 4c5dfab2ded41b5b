// Each tree is complete and implicit: node n has children 2n and 2n + 1, so a walk has no branch to mispredict.
// A node is 8 bytes, its column and then its threshold; `lengths` holds a path length for every node.

function descend(tree: usize, node: usize, row: usize): usize {
  const at = tree + (node << 3);
  return (node << 1) + usize(load<f32>(row + (usize(load<u32>(at)) << 2)) > load<f32>(at, 4));
}

function toScore(totalLength: f64, scale: f64): f64 {
  return Math.exp(totalLength * scale);
}

/** Walks four trees at once, since each walk is a chain of loads that wait for one another. */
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
  const stride = usize(8) << depth;
  for (let index = from; index < to; index++) {
    const row = x + usize(index * cols) * 4;
    let total: f64 = 0;
    let tree = 0;
    for (; tree + 4 <= trees; tree += 4) {
      const first = nodes + usize(tree) * stride;
      let a: usize = 1;
      let b: usize = 1;
      let c: usize = 1;
      let d: usize = 1;
      for (let level = 0; level < depth; level++) {
        a = descend(first, a, row);
        b = descend(first + stride, b, row);
        c = descend(first + 2 * stride, c, row);
        d = descend(first + 3 * stride, d, row);
      }
      const ends = lengths + usize(tree) * stride;
      total += f64(load<f32>(ends + (a << 2))) + f64(load<f32>(ends + stride + (b << 2)));
      total += f64(load<f32>(ends + 2 * stride + (c << 2))) + f64(load<f32>(ends + 3 * stride + (d << 2)));
    }
    for (; tree < trees; tree++) {
      let node: usize = 1;
      for (let level = 0; level < depth; level++) node = descend(nodes + usize(tree) * stride, node, row);
      total += f64(load<f32>(lengths + usize(tree) * stride + (node << 2)));
    }
    store<f64>(out + (usize(index) << 3), toScore(total, scale));
  }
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
  const stride = usize(8) << depth;
  for (let index = from; index < to; index++) {
    const row = x + usize(index * cols) * 4;
    const credits = out + usize(index * (cols + 1)) * 8;
    memory.fill(credits, 0, usize(cols) * 8);
    let expected: f64 = 0;
    let total: f64 = 0;
    for (let tree = 0; tree < trees; tree++) {
      const ends = lengths + usize(tree) * stride;
      let node: usize = 1;
      expected += f64(load<f32>(ends, 4));
      for (let level = 0; level < depth; level++) {
        const credit = credits + (usize(load<u32>(nodes + usize(tree) * stride + (node << 3))) << 3);
        const before = f64(load<f32>(ends + (node << 2)));
        node = descend(nodes + usize(tree) * stride, node, row);
        store<f64>(credit, load<f64>(credit) + f64(load<f32>(ends + (node << 2))) - before);
      }
      total += f64(load<f32>(ends + (node << 2)));
    }
    const base = toScore(expected, scale);
    const slope = total === expected ? base * scale : (toScore(total, scale) - base) / (total - expected);
    for (let col: usize = 0; col < usize(cols); col++)
      store<f64>(credits + col * 8, load<f64>(credits + col * 8) * slope);
    store<f64>(credits + usize(cols) * 8, base);
  }
}
