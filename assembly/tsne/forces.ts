import { CELL_BYTES, Cell, Cells } from './cells';

/** A cell acts as one mass when its squared diagonal is below this share of its squared distance. */
const OPENING: f32 = 0.3;
/** The kernel is flat at short range, so cells much smaller than 1 need not be opened however near they are. */
const FLAT_RANGE: f32 = 0.25;
const LONGEST_MOVE: f32 = 5;
const LEAST_GAIN: f32 = 0.01;

function sumOfLanes(lanes: v128): f32 {
  const halves = f32x4.add(lanes, v128.shuffle<f32>(lanes, lanes, 2, 3, 0, 1));
  return f32x4.extract_lane(halves, 0) + f32x4.extract_lane(halves, 1);
}

function addSource(sources: usize, stride: usize, count: usize, x: f32, y: f32, mass: f32): void {
  store<f32>(sources + count * 4, x);
  store<f32>(sources + stride + count * 4, y);
  store<f32>(sources + 2 * stride + count * 4, mass);
}

/** Lists what repels a group, as Barnes and Hut do for one point: far cells whole, and near ones point by point. */
function listSources(tree: Cells, group: Cell, sources: usize, stride: usize): usize {
  const box = v128.load(changetype<usize>(group));
  const end = changetype<Cell>(tree.cells).next;
  let count: usize = 0;
  for (let address = tree.cells; address < end; ) {
    const cell = changetype<Cell>(address);
    const centre = f32x4.mul(v128.load64_splat(address, 16), f32x4(1, 1, -1, -1));
    const gaps = f32x4.pmax(f32x4.sub(box, centre), f32x4.splat(0));
    if (cell.squaredDiagonal < OPENING * (sumOfLanes(f32x4.mul(gaps, gaps)) + FLAT_RANGE)) {
      addSource(sources, stride, count++, cell.x, cell.y, f32(cell.to - cell.from));
      address = cell.next;
      continue;
    }
    address += CELL_BYTES;
    if (address !== cell.next) continue;
    for (let point = tree.points + usize(cell.from) * 8; point < tree.points + usize(cell.to) * 8; point += 8) {
      addSource(sources, stride, count++, load<f32>(point), load<f32>(point, 4), 1);
    }
  }
  while (count % 4) addSource(sources, stride, count++, 0, 0, 0);
  return count;
}

/** Writes each row's repulsion before it is normalised, and each group's part of the normaliser. */
export function repel(
  from: i32,
  to: i32,
  thread: i32,
  address: usize,
  scratch: usize,
  repulsions: usize,
  normalisers: usize,
): void {
  const tree = changetype<Cells>(address);
  const stride = usize(tree.rows + 4) * 4;
  const xs = scratch + usize(thread) * 3 * stride;
  const one = f32x4.splat(1);
  for (let index = from; index < to; index++) {
    const group = load<Cell>(tree.groups + usize(index) * 4);
    const end = xs + listSources(tree, group, xs, stride) * 4;
    let normaliser: f64 = 0;
    for (let place = usize(group.from); place < usize(group.to); place++) {
      const x = v128.load32_splat(tree.points + place * 8);
      const y = v128.load32_splat(tree.points + place * 8, 4);
      let total = f32x4.splat(0);
      let pushX = total;
      let pushY = total;
      for (let at = xs; at < end; at += 16) {
        const gapX = f32x4.sub(x, v128.load(at));
        const gapY = f32x4.sub(y, v128.load(at + stride));
        const kernel = f32x4.div(one, f32x4.add(f32x4.add(one, f32x4.mul(gapX, gapX)), f32x4.mul(gapY, gapY)));
        const weight = f32x4.mul(kernel, v128.load(at + 2 * stride));
        const push = f32x4.mul(weight, kernel);
        total = f32x4.add(total, weight);
        pushX = f32x4.add(pushX, f32x4.mul(push, gapX));
        pushY = f32x4.add(pushY, f32x4.mul(push, gapY));
      }
      const repulsion = repulsions + load<usize>(tree.keys + place * 8) * 8;
      store<f32>(repulsion, sumOfLanes(pushX));
      store<f32>(repulsion, sumOfLanes(pushY), 4);
      // The point met itself, with a kernel of 1.
      normaliser += f64(sumOfLanes(total)) - 1;
    }
    store<f64>(normalisers + usize(index) * 8, normaliser);
  }
}

function twoPoints(map: usize, targets: usize): v128 {
  return v128.load64_lane(map + load<usize>(targets, 4) * 8, v128.load64_zero(map + load<usize>(targets) * 8), 1);
}

/** A gain grows while its coordinate keeps going downhill, and shrinks when it overshoots. */
function nextVelocity(velocity: usize, gain: usize, slope: f32, momentum: f32, rate: f32): f32 {
  const before = load<f32>(velocity);
  const updated = max(LEAST_GAIN, select<f32>(load<f32>(gain) + 0.2, load<f32>(gain) * 0.8, before * slope < 0));
  store<f32>(gain, updated);
  return momentum * before - rate * updated * slope;
}

/** One step of gradient descent from `map` to `moved`. `motion` holds each row's two velocities and two gains. */
export function moveRows(
  from: i32,
  to: i32,
  thread: i32,
  starts: usize,
  targets: usize,
  weights: usize,
  map: usize,
  moved: usize,
  repulsions: usize,
  motion: usize,
  attraction: f32,
  repulsion: f32,
  momentum: f32,
  rate: f32,
): void {
  const one = f32x4.splat(1);
  for (let row = usize(from); row < usize(to); row++) {
    const x = v128.load32_splat(map + row * 8);
    const y = v128.load32_splat(map + row * 8, 4);
    let pullX = f32x4.splat(0);
    let pullY = pullX;
    for (let at = load<usize>(starts + row * 4) * 4, end = load<usize>(starts + row * 4, 4) * 4; at < end; at += 16) {
      const low = inline.always(twoPoints(map, targets + at));
      const high = inline.always(twoPoints(map, targets + at + 8));
      const gapX = f32x4.sub(x, v128.shuffle<f32>(low, high, 0, 2, 4, 6));
      const gapY = f32x4.sub(y, v128.shuffle<f32>(low, high, 1, 3, 5, 7));
      const spread = f32x4.add(f32x4.add(one, f32x4.mul(gapX, gapX)), f32x4.mul(gapY, gapY));
      const pull = f32x4.div(v128.load(weights + at), spread);
      pullX = f32x4.add(pullX, f32x4.mul(pull, gapX));
      pullY = f32x4.add(pullY, f32x4.mul(pull, gapY));
    }
    const state = motion + row * 16;
    const slopeX = attraction * sumOfLanes(pullX) - repulsion * load<f32>(repulsions + row * 8);
    const slopeY = attraction * sumOfLanes(pullY) - repulsion * load<f32>(repulsions + row * 8, 4);
    const moveX = nextVelocity(state, state + 8, slopeX, momentum, rate);
    const moveY = nextVelocity(state + 4, state + 12, slopeY, momentum, rate);
    const brake = LONGEST_MOVE / max(LONGEST_MOVE, sqrt(moveX * moveX + moveY * moveY));
    store<f32>(state, moveX * brake);
    store<f32>(state, moveY * brake, 4);
    store<f32>(moved + row * 8, f32x4.extract_lane(x, 0) + moveX * brake);
    store<f32>(moved + row * 8, f32x4.extract_lane(y, 0) + moveY * brake, 4);
  }
}
