/** Random bits that depend on a seed and a counter alone, so that threads may draw them in any order. */
export function randomBits(seed: u32, counter: u32): u32 {
  let bits = u64(seed) * 0x9e3779b97f4a7c15 + u64(counter) * 0xd1342543de82ef95;
  bits = (bits ^ (bits >> 32)) * 0xd6e8feb86659fd93;
  return u32((bits ^ (bits >> 29)) >> 24);
}

/** Uniform, from 0 up to but not including 1. */
export function uniform(seed: u32, counter: u32): f64 {
  return f64(i32(randomBits(seed, counter) >> 1)) * (1.0 / 2147483648.0);
}

export function below(seed: u32, counter: u32, count: u32): u32 {
  return u32((u64(randomBits(seed, counter)) * u64(count)) >> 32);
}
