import { expect, test } from 'vitest';
import { Random } from '../../src/core/random.js';
import { probabilityOf } from '../../src/decisions/calibration.js';
import { fitCalibration } from '../../src/training/policy/fit-calibration.js';

/** Classes that are unit normals two apart have log-odds of 2x - 2, plus the log of the prior odds. */
function normals(rows, rate) {
  const random = new Random(1);
  const y = Uint8Array.from({ length: rows }, () => Number(random.next() < rate));
  return { y, scores: Float64Array.from(y, (label) => random.normal() + 2 * label) };
}
const exact = (x, rate) => 1 / (1 + ((1 - rate) / rate) * Math.exp(2 - 2 * x));

test('a constant score gets the fraud rate', () => {
  const y = Uint8Array.from({ length: 1000 }, (_, row) => Number(row < 10));
  expect(probabilityOf(fitCalibration({ y }, new Float64Array(1000).fill(0.5)), 0.5)).toBeCloseTo(0.01, 9);
});

test('it finds the closed form, also from a balanced sample given the true rate', () => {
  const [natural, balanced] = [normals(200_000, 0.01), normals(20_000, 0.5)];
  for (const calibration of [
    fitCalibration(natural, natural.scores),
    fitCalibration({ ...balanced, genuineWeight: 99 }, balanced.scores),
  ]) {
    for (const x of [1, 2, 3]) expect(probabilityOf(calibration, x) / exact(x, 0.01)).toBeCloseTo(1, 0.6);
  }
});

test('a score with a heavy tail, such as a distance, is calibrated as well', () => {
  const { y, scores } = normals(100_000, 0.01);
  const calibration = fitCalibration(
    { y },
    scores.map((x) => Math.exp(2 * x)),
  );
  for (const x of [1, 2, 3]) {
    expect(Math.abs(Math.log(probabilityOf(calibration, Math.exp(2 * x)) / exact(x, 0.01)))).toBeLessThan(0.4);
  }
});

test('a higher score never gets a lower probability, even where it should', () => {
  const { y, scores } = normals(5000, 0.1);
  const calibration = fitCalibration(
    { y },
    scores.map((x) => -x),
  );
  expect(probabilityOf(calibration, 3)).toBe(probabilityOf(calibration, -3));
});

test.each([
  [0, 1e12],
  [0, -1e12],
  [1, 1e12],
  [1, -1e12],
])('one row of class %d with a score of %d does not flatten the curve', (label, wild) => {
  const random = new Random(3);
  const y = Uint8Array.from({ length: 2000 }, (_, row) => Number(row % 20 === 0));
  const scores = Float64Array.from(y, (each) => random.normal() + 2 * each);
  scores[y.indexOf(label)] = wild;
  const calibration = fitCalibration({ y }, scores);
  // The true log-odds are 2 * score - 2 - log(19).
  expect(probabilityOf(calibration, 0)).toBeLessThan(0.025);
  expect(probabilityOf(calibration, 3)).toBeGreaterThan(0.4);
});
