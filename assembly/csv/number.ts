const NOT_PLAIN = f64.POSITIVE_INFINITY;
const MINUS = 45;
const ZERO = 48;
/** Every power of ten that a float64 holds exactly. */
export const POWERS = memory.data<f64>([
  1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20,
  1e21, 1e22,
]);
export const MOST_DECIMALS = 22;
/** Longer whole numbers, like those with a leading zero, may be identifiers, and are left to the caller. */
const MOST_WHOLE_DIGITS: usize = 15;
const MOST_DIGITS = 18;

/** The float64 nearest to a decimal such as -12.75, or Infinity for any other spelling. */
export function parseNumber(start: usize, stop: usize, mark: i32): f64 {
  const isNegative = i32(load<u8>(start)) === MINUS;
  const first = start + usize(isNegative);
  let place = first;
  let digits: u64 = 0;
  for (; place < stop; place++) {
    const digit = u32(load<u8>(place)) - ZERO;
    if (digit > 9) break;
    digits = digits * 10 + digit;
  }
  const whole = place - first;
  if (whole === 0 || whole > MOST_WHOLE_DIGITS || (whole > 1 && i32(load<u8>(first)) === ZERO)) return NOT_PLAIN;
  const sign = f64(1 - 2 * i32(isNegative));
  if (place === stop) return sign * f64(i64(digits));
  const decimals = i32(stop - place) - 1;
  if (i32(load<u8>(place++)) !== mark || decimals > MOST_DECIMALS) return NOT_PLAIN;
  if (digits === 0) while (i32(stop - place) > MOST_DIGITS && i32(load<u8>(place)) === ZERO) place++;
  if (i32(stop - place) + (digits === 0 ? 0 : i32(whole)) > MOST_DIGITS) return NOT_PLAIN;
  for (; place + 8 <= stop; place += 8) {
    const eight = eightDigits(load<u64>(place));
    if (eight < 0) return NOT_PLAIN;
    digits = digits * 100000000 + u64(eight);
  }
  for (; place < stop; place++) {
    const digit = u32(load<u8>(place)) - ZERO;
    if (digit > 9) return NOT_PLAIN;
    digits = digits * 10 + digit;
  }
  const size = divide(i64(digits), load<f64>(POWERS + (usize(decimals) << 3)));
  return size === NOT_PLAIN ? size : sign * size;
}

/** Joins eight digit characters into pairs, then fours, then one number. -1 if any is not a digit. */
function eightDigits(bytes: u64): i64 {
  const digits = bytes ^ 0x3030303030303030;
  if ((digits | (digits + 0x0606060606060606)) & 0xf0f0f0f0f0f0f0f0) return -1;
  const pairs = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
  const fours = (pairs * 100 + (pairs >> 16)) & 0x0000ffff0000ffff;
  return i64((fours * 10000 + (fours >> 32)) & 0xffffffff);
}

/**
 * The correctly rounded quotient. Digits past 2^53 do not fit a float64, so the first quotient is corrected by its
 * exact remainder (Dekker's product), and one too near a tie to be sure of is left to the caller.
 */
function divide(digits: i64, power: f64): f64 {
  const rounded = f64(digits);
  const quotient = rounded / power;
  const quotientHigh = highHalf(quotient);
  const quotientLow = quotient - quotientHigh;
  const powerHigh = highHalf(power);
  const powerLow = power - powerHigh;
  const product = quotient * power;
  const productError =
    quotientHigh * powerHigh - product + quotientHigh * powerLow + quotientLow * powerHigh + quotientLow * powerLow;
  const correction = (rounded - product - productError + f64(digits - i64(rounded))) / power;
  const result = quotient + correction * (1 + 1e-9);
  return result === quotient + correction * (1 - 1e-9) ? result : NOT_PLAIN;
}

function highHalf(value: f64): f64 {
  const scaled = value * 134217729;
  return scaled - (scaled - value);
}
