// What each kind of tree learns from. `weights` are float32 and `scores` are log-odds.
import { uniform } from './chance';
import { ENTRY_BYTES, Entry } from './grower';

/** Keeps a row that is predicted with certainty from looking like an empty bin. */
const LEAST_HESSIAN: f64 = 1e-8;

function write(at: usize, gradient: f64, hessian: f64, row: u32, weight: f64): void {
  const entry = changetype<Entry>(at);
  entry.gradient = f32(gradient);
  entry.hessian = f32(hessian);
  entry.row = row;
  entry.weight = f32(weight);
}

function weightAt(weights: usize, row: usize): f64 {
  return load<f32>(weights + (row << 2));
}

function probabilityAt(scores: usize, row: usize): f64 {
  return 1 / (1 + f64(Mathf.exp(-f32(load<f64>(scores + (row << 3))))));
}

/** An entry for each row, with the slope and the curvature of its log loss. */
export function lossEntries(
  from: i32,
  to: i32,
  thread: i32,
  y: usize,
  weights: usize,
  scores: usize,
  entries: usize,
): void {
  for (let row = usize(from); row < usize(to); row++) {
    const probability = probabilityAt(scores, row);
    const weight = weightAt(weights, row);
    const hessian = (probability * (1 - probability) + LEAST_HESSIAN) * weight;
    write(entries + row * ENTRY_BYTES, (probability - f64(load<u8>(y + row))) * weight, hessian, u32(row), weight);
  }
}

/** An entry for each row, with which a node's value is its share of fraud. */
export function labelEntries(rows: usize, y: usize, weights: usize, entries: usize): void {
  for (let row: usize = 0; row < rows; row++) {
    const weight = weightAt(weights, row);
    write(entries + row * ENTRY_BYTES, -f64(load<u8>(y + row)) * weight, weight, u32(row), weight);
  }
}

/** Keeps each entry with chance `share`, and returns where those kept end. */
export function thinEntries(start: usize, count: u32, share: f64, seed: u32): usize {
  let end = start;
  for (let index: u32 = 0; index < count; index++) {
    v128.store(end, v128.load(start + index * ENTRY_BYTES));
    end += usize(uniform(seed, index) < share) << 4;
  }
  return end > start ? end : start + ENTRY_BYTES;
}

/**
 * Draws `draws` times from `count` listed rows of one class, with replacement, and returns where their entries end.
 * Each draw stands for `count / draws` rows. `tally` has a byte for each listed row, and is left at zero.
 */
export function bootstrapEntries(
  rows: usize,
  count: u32,
  draws: u32,
  label: f64,
  weights: usize,
  seed: u32,
  tally: usize,
  start: usize,
): usize {
  for (let draw: u32 = 0; draw < draws; draw++) {
    const at = tally + usize(i32(uniform(seed, draw) * f64(count)));
    store<u8>(at, load<u8>(at) + 1);
  }
  const each = f64(count) / f64(draws);
  let end = start;
  for (let index: usize = 0; index < usize(count); index++) {
    const times = i32(load<u8>(tally + index));
    const row = load<u32>(rows + (index << 2));
    const weight = f64(times) * each * weightAt(weights, row);
    write(end, -label * weight, weight, row, weight);
    end += usize(times > 0) << 4;
  }
  memory.fill(tally, 0, count);
  return end;
}

/** Writes how far each row's probability is from its label, by weight, and each slice's total of that. */
export function measureErrors(
  from: i32,
  to: i32,
  thread: i32,
  y: usize,
  weights: usize,
  scores: usize,
  errors: usize,
  totals: usize,
  grain: i32,
): void {
  let total: f64 = 0;
  for (let row = usize(from); row < usize(to); row++) {
    const error = abs(probabilityAt(scores, row) - f64(load<u8>(y + row))) * weightAt(weights, row);
    store<f32>(errors + (row << 2), f32(error));
    total += error;
  }
  store<f64>(totals + (usize(from / grain) << 3), total);
}

/**
 * Picks each row with chance `floor + error * slope`, and returns how many it picked: at most `room`. One pass adds up
 * the chances and picks whenever the sum passes a whole number, which varies less than a coin for each row.
 */
export function pickByError(
  rows: usize,
  errors: usize,
  weights: usize,
  floor: f32,
  slope: f32,
  offset: f64,
  room: usize,
  picked: usize,
  pickedWeights: usize,
): i32 {
  let count: usize = 0;
  let owed = offset;
  for (let row: usize = 0; row < rows && count < room; row++) {
    const chance = min<f32>(1, floor + load<f32>(errors + (row << 2)) * slope);
    owed += chance;
    if (owed < 1) continue;
    owed -= 1;
    store<u32>(picked + (count << 2), row);
    store<f32>(pickedWeights + (count++ << 2), load<f32>(weights + (row << 2)) / chance);
  }
  return i32(count);
}

/** Copies the picked rows of some columns of bytes side by side. */
export function gatherColumns(
  from: i32,
  to: i32,
  thread: i32,
  picked: usize,
  count: usize,
  source: usize,
  sourceStride: usize,
  target: usize,
  targetStride: usize,
): void {
  for (let col = usize(from); col < usize(to); col++) {
    const read = source + col * sourceStride;
    const written = target + col * targetStride;
    for (let at: usize = 0; at < count; at++) store<u8>(written + at, load<u8>(read + load<u32>(picked + (at << 2))));
  }
}

/** Each slice's log loss, by weight. */
export function sumLosses(
  from: i32,
  to: i32,
  thread: i32,
  y: usize,
  weights: usize,
  scores: usize,
  totals: usize,
  grain: i32,
): void {
  let total: f64 = 0;
  for (let row = usize(from); row < usize(to); row++) {
    const score = f32(load<f64>(scores + (row << 3)));
    const wrongness = load<u8>(y + row) ? -score : score;
    total += f64(max<f32>(wrongness, 0) + Mathf.log1p(Mathf.exp(-abs(wrongness)))) * weightAt(weights, row);
  }
  store<f64>(totals + (usize(from / grain) << 3), total);
}
