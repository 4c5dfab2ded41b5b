const NOT_PLAIN = f64.POSITIVE_INFINITY;
const NOT_DIGITS = 100000;
const PLUS = 43;
const DASH = 45;
const POINT = 46;
const COLON = 58;
const SPACE = 32;
const LETTER_T = 84;
const LETTER_Z = 90;
const DAYS_BEFORE_1970 = 719469;

function twoDigits(place: usize): i32 {
  const tens = u32(load<u8>(place)) - 48;
  const ones = u32(load<u8>(place + 1)) - 48;
  return tens > 9 || ones > 9 ? NOT_DIGITS : i32(tens * 10 + ones);
}

function isAt(place: usize, character: i32): bool {
  return i32(load<u8>(place)) === character;
}

/** Counts years from March, which puts the leap day last. */
function daysSince1970(year: i32, month: i32, day: i32): i32 {
  const years = month > 2 ? year : year - 1;
  const months = month > 2 ? month - 3 : month + 9;
  return years * 365 + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5 + day - DAYS_BEFORE_1970;
}

/** Milliseconds of 2024-03-01, or of that with a time such as 10:30 or 10:30:00.5+02:00. Else Infinity. */
export function parseTime(start: usize, stop: usize): f64 {
  const length = i32(stop - start);
  if (length > 17 && isAt(stop - 1, LETTER_Z)) return localTime(start, length - 1);
  if (length < 22 || !isAt(stop - 3, COLON) || !(isAt(stop - 6, PLUS) || isAt(stop - 6, DASH))) {
    return localTime(start, length);
  }
  const minutes = twoDigits(stop - 5) * 60 + twoDigits(stop - 2);
  if (minutes >= 24 * 60) return NOT_PLAIN;
  return localTime(start, length - 6) + f64(isAt(stop - 6, PLUS) ? -minutes : minutes) * 60000;
}

function localTime(start: usize, length: i32): f64 {
  if (length !== 10 && length !== 16 && length < 19) return NOT_PLAIN;
  const year = twoDigits(start) * 100 + twoDigits(start + 2);
  const month = twoDigits(start + 5);
  const day = twoDigits(start + 8);
  if (!isAt(start + 4, DASH) || !isAt(start + 7, DASH)) return NOT_PLAIN;
  if (year < 1000 || year > 9999 || month < 1 || month > 12 || day < 1) return NOT_PLAIN;
  const days = daysSince1970(year, month, day);
  if (days >= daysSince1970(year, month + 1, 1)) return NOT_PLAIN;
  if (length === 10) return f64(days) * 86400000;
  const hour = twoDigits(start + 11);
  const minute = twoDigits(start + 14);
  const second = length === 16 ? 0 : isAt(start + 16, COLON) ? twoDigits(start + 17) : NOT_DIGITS;
  if (!isAt(start + 10, LETTER_T) && !isAt(start + 10, SPACE)) return NOT_PLAIN;
  if (!isAt(start + 13, COLON) || hour > 23 || minute > 59 || second > 59) return NOT_PLAIN;
  if (length > 19 && (length === 20 || !isAt(start + 19, POINT))) return NOT_PLAIN;
  let milliseconds = ((hour * 60 + minute) * 60 + second) * 1000;
  for (let place = 20, weight = 100; place < length; place++, weight /= 10) {
    const digit = u32(load<u8>(start + place)) - 48;
    if (digit > 9) return NOT_PLAIN;
    milliseconds += i32(digit) * weight;
  }
  return f64(days) * 86400000 + f64(milliseconds);
}
