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
  return historyFeatures(plan).map(({ entity, as, measure, window, partner, recent }) => {
    if (row.keys[entity] === undefined || Number.isNaN(row.time)) return Number.NaN;
    const own = earlier.filter(({ keys }) => keys[as ?? entity] === row.keys[entity]);
    const blindSpot = plan.simultaneous ? 0.5 : 0;
    const now = row.time - blindSpot;
    const between = (from, to, rows = own) =>
      rows.filter(({ time }) => time > from && time <= to).toSorted((a, b) => a.time - b.time);
    const past = between(now - window, now);
    const all = as ? past : [...past, row];
    const key = row.keys[partner === entity ? as : partner];
    const withKey = (rows) =>
      key === undefined ? Number.NaN : rows.filter(({ keys }) => keys[partner] === key).length;
    const over = (part, whole) => (whole > 0 ? part / whole : Number.NaN);
    const sizes = amountsOf(past).map(Math.abs);
    const isFirst = (use) =>
      use.keys[partner] !== undefined &&
      !between(
        use.time - blindSpot - plan.horizon,
        use.time - blindSpot,
        use === row ? own : own.slice(0, own.indexOf(use)),
      ).some(({ keys }) => keys[partner] === use.keys[partner]);
    const labelled = between(now - plan.labelDelay - window, now - plan.labelDelay)
      .map((payment) => ({ ...payment, label: labelAt(payment, now) }))
      .filter(({ label }) => !Number.isNaN(label));
    const genuine = labelled.findLastIndex(({ label }) => label === 0);
    const run = labelled
      .slice(genuine + 1)
      .filter(({ time }) => !plan.simultaneous || time !== labelled[genuine]?.time);
    const latest = plan.simultaneous ? past.filter(({ time }) => time === past.at(-1).time) : past.slice(-1);
    const last = (count) =>
      past.slice(-count).filter(({ time }) => !plan.simultaneous || time !== past.at(-count - 1)?.time);
    const previous = latest.length > 16 ? Number.NaN : mean(latest.map(({ amount }) => amount));
    const scale = () => Math.max(spread(amountsOf(past)), 0.05 * mean(sizes));
    const ratioTo = (rows) => Math.abs(row.amount) / mean(amountsOf([...rows, row]).map(Math.abs));
    return {
      count: () => all.length,
      sum: () => total(amountsOf(all)),
      mean: () => mean(amountsOf(all)),
      spread: () => spread(amountsOf(all)),
      ratio: () => ratioTo(past),
      settled_ratio: () => ratioTo(between(now - window, now - recent)),
      deviation: () => (sizes.length >= 3 && scale() > 0 ? (row.amount - mean(amountsOf(past))) / scale() : Number.NaN),
      seconds_since_last: () => (row.time - past.at(-1)?.time) / 1000,
      seconds_since_first: () => (row.time - all[0]?.time) / 1000,
      seconds_since_same: () =>
        (row.time - last(32).findLast(({ keys }) => key !== undefined && keys[partner] === key)?.time) / 1000,
      peak_ratio: () => {
        const recent = amountsOf(last(8)).map(Math.abs);
        return recent.length > 0 ? over(Math.max(...recent), mean(sizes)) : Number.NaN;
      },
      share_of_sum: () => over(Math.abs(row.amount), total(amountsOf(all).map(Math.abs))),
      previous_amount: () => previous,
      previous_ratio: () => over(Math.abs(row.amount), Math.abs(previous)),
      first: () => (key === undefined ? Number.NaN : +(withKey(past) === 0)),
      distinct: () => new Set(all.flatMap(({ keys }) => keys[partner] ?? [])).size,
      variety: () => new Set(all.flatMap(({ keys }) => keys[partner] ?? [])).size / all.length,
      count_with: () => withKey(all),
      share_with: () => withKey(past) / past.length,
      known_frauds: () => past.filter((payment) => labelAt(payment, now) === 1).length,
      frauds_both_ways: () =>
        total(
          [entity, as].map((column) => {
            const side = earlier.filter(({ keys }) => keys[column] === row.keys[entity]);
            const settled = between(now - plan.labelDelay - window, now - plan.labelDelay, side);
            return settled.filter((payment) => labelAt(payment, now) === 1).length;
          }),
        ),
      frauds: () => labelled.filter(({ label }) => label === 1).length,
      new: () => all.filter(isFirst).length,
      labelled: () => labelled.length,
      fraud_rate: () => mean(labelled.map(({ label }) => label)),
      fraud_run: () => run.length,
      fraud_run_seconds: () => (row.time - run[0]?.time) / 1000,
      fraud_run_mean: () => mean(amountsOf(run)),
    }[measure]();
  });
}
