import { historyFeatures } from '../../src/features/history/plan.js';

const total = (values) => values.reduce((sum, value) => sum + value, 0);
const mean = (values) => total(values) / values.length;
const spread = (values) => Math.sqrt(mean(values.map((value) => (value - mean(values)) ** 2)));
const amountsOf = (rows) => rows.map(({ amount }) => amount).filter((amount) => !Number.isNaN(amount));

/** A payment's label at `now`: the last of its `news` known by then, or else genuine. */
function labelAt(payment, now) {
  const known = payment.news.filter(({ knownAt }) => Math.max(knownAt, payment.time) <= now);
  const latest = known.toSorted((a, b) => Math.max(a.knownAt, payment.time) - Math.max(b.knownAt, payment.time)).at(-1);
  return latest ? latest.value : 0;
}

/** The features of `row`, straight from their definitions, given the payments that arrived before it. */
export function referenceFeatures(plan, earlier, row) {
  return historyFeatures(plan).map(({ entity, measure, window, partner, recent }) => {
    if (row.keys[entity] === undefined || Number.isNaN(row.time)) return Number.NaN;
    const own = earlier.filter(({ keys }) => keys[entity] === row.keys[entity]);
    const between = (from, to, rows = own) =>
      rows.filter(({ time }) => time > from && time <= to).toSorted((a, b) => a.time - b.time);
    const past = between(row.time - window, row.time);
    const all = [...past, row];
    const sizes = amountsOf(past).map(Math.abs);
    const isFirst = (use) =>
      use.keys[partner] !== undefined &&
      !between(use.time - plan.horizon, use.time, use === row ? own : own.slice(0, own.indexOf(use))).some(
        ({ keys }) => keys[partner] === use.keys[partner],
      );
    const labelled = between(row.time - plan.labelDelay - window, row.time - plan.labelDelay)
      .map((payment) => ({ ...payment, label: labelAt(payment, row.time) }))
      .filter(({ label }) => !Number.isNaN(label));
    const run = labelled.slice(labelled.findLastIndex(({ label }) => label === 0) + 1);
    const scale = () => Math.max(spread(amountsOf(past)), 0.05 * mean(sizes));
    const ratioTo = (rows) => Math.abs(row.amount) / mean(amountsOf([...rows, row]).map(Math.abs));
    return {
      count: () => all.length,
      sum: () => total(amountsOf(all)),
      mean: () => mean(amountsOf(all)),
      spread: () => spread(amountsOf(all)),
      ratio: () => ratioTo(past),
      settled_ratio: () => ratioTo(between(row.time - window, row.time - recent)),
      deviation: () => (sizes.length >= 3 && scale() > 0 ? (row.amount - mean(amountsOf(past))) / scale() : Number.NaN),
      seconds_since_last: () => (row.time - past.at(-1)?.time) / 1000,
      first: () => (row.keys[partner] === undefined ? Number.NaN : +isFirst(row)),
      new: () => all.filter(isFirst).length,
      labelled: () => labelled.length,
      fraud_rate: () => mean(labelled.map(({ label }) => label)),
      fraud_run: () => run.length,
      fraud_run_seconds: () => (row.time - run[0]?.time) / 1000,
      fraud_run_mean: () => mean(amountsOf(run)),
    }[measure]();
  });
}
