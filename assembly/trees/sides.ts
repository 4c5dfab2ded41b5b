// Which way sixteen rows go at a split: all ones for right.

/** Bytes compare as signed. Taking one more away wraps the missing bin around to the top. */
export function shiftOf(test: u32): v128 {
  return i8x16.splat(i8(128 - (test >> 8)));
}

export function thresholdOf(test: u32): v128 {
  return i8x16.splat(i8(test + 128 - (test >> 8)));
}

export function isAbove(bins: v128, shift: v128, threshold: v128): v128 {
  return i8x16.gt_s(i8x16.add(bins, shift), threshold);
}

export function isInSet(bins: v128, set: usize): v128 {
  const byte = i8x16.shr_u(bins, 3);
  const low = i8x16.swizzle(v128.load(set), byte);
  const high = i8x16.swizzle(v128.load(set, 16), v128.xor(byte, i8x16.splat(16)));
  const bit = i8x16.swizzle(i64x2.splat(0x8040201008040201), v128.and(bins, i8x16.splat(7)));
  return i8x16.eq(v128.and(v128.or(low, high), bit), bit);
}
