import { Random } from '../../src/core/random.js';
import { DAY, HOUR } from '../../src/core/time.js';
import { simulatedPayments } from '../support/payments.js';

export const LABEL_DELAY = 3 * DAY;
/** Midnight, so that the test period starts with a whole day's checks. */
export const TEST_FROM = '2025-04-01T00:00:00Z';
const BUSY_DAY = Date.parse('2025-04-15');

const rounded = (time, step) => new Date(Math.floor(Date.parse(time) / step) * step).toISOString();
const rule = (action, when) => ({ name: `${action} ${when}`, when, action });

/**
 * What a scenario can have. Each trait may change the `rows`, and add `options` of training, `rules` and parts of a `policy`.
 * It may give `tables` for options to read, and the `fields` that a live payment has in their place. Its `shows` says of
 * the runtime's decisions that the trait made a difference. To cover something new on every path, add it here.
 */
const TRAITS = {
  ties: (random) => {
    const step = random.below(2) ? DAY : 6 * HOUR;
    return { rows: (row) => ({ ...row, time: rounded(row.time, step) }) };
  },
  'late labels': (random) => ({
    rows: (row) => {
      const knownAt = new Date(Date.parse(row.time) + random.below(12) * DAY).toISOString();
      return { ...row, label_time: row.is_fraud ? knownAt : null };
    },
  }),
  gaps: (random) => ({
    rows: (row) => ({
      ...row,
      ...(random.below(20) ? {} : { [['card', 'merchant', 'amount'][random.below(3)]]: null }),
    }),
  }),
  blocks: (random) => ({
    rules: [rule('block', `amount > ${60 + random.below(60)}`)],
    shows: ({ action }) => action === 'block',
  }),
  'blocks that cause blocks': () => ({
    rules: [rule('block', 'merchant_labelled_7d == 3'), rule('block', 'score > -2')],
    shows: ({ rule }) => rule === 'block merchant_labelled_7d == 3',
  }),
  'other rules': () => ({
    rules: [rule('allow', 'card_count_7d > 6'), rule('review', 'card_sum_1d > 99.99')],
    shows: ({ rule }) => rule === 'review card_sum_1d > 99.99',
  }),
  'joined, converted and derived columns': (random) => {
    const merchants = Array.from({ length: 40 }, (_, at) => ({ key: `M${at}`, stars: 1 + random.below(5) }));
    const rates = ['2024-12-31', '2025-02-01', '2025-04-10'].map((date) => ({
      date,
      currency: 'EUR',
      rate: 1 + random.next(),
    }));
    return {
      rows: (row) => ({
        ...row,
        card: row.card && `5${random.below(3)}00${row.card.slice(1).padStart(12, '0')}`,
        currency: random.below(3) ? 'USD' : 'EUR',
      }),
      fields: ({ merchant }) => ({ stars: merchants.find(({ key }) => key === merchant)?.stars ?? null }),
      tables: { join: merchants, rates },
      options: {
        derive: ['bin = left(card, 2)', 'pair = concat(bin, "/", merchant)', 'risk = if(stars < 3, amount, 0)'],
        entity: 'card,merchant,pair',
      },
      rules: [rule('review', 'risk > 30 and pair_count_7d > 0 and bin != 51')],
      shows: ({ rule }) => rule?.includes('risk'),
    };
  },
  'accounts that pay and are paid': () => ({
    rows: (row) => ({ ...row, merchant: row.merchant?.replace('M', 'K') ?? null }),
    rules: [rule('review', 'card_as_merchant_count_2d == 3 and merchant_distinct_card_90d > 5')],
    shows: ({ rule }) => rule?.includes('card_as_merchant'),
  }),
  'four actions': () => ({
    policy: {
      costs: {
        check: 1,
        fraudFee: 40,
        declinedMargin: 0.1,
        reviewStops: 0.95,
        challengeStops: 0.6,
        challengeAbandons: 0.1,
      },
      capacity: 2,
    },
    shows: [
      ...['challenge', 'review', 'block'].map(
        (wanted) =>
          ({ action, rule }) =>
            action === wanted && !rule,
      ),
      ({ overflow }) => overflow,
    ],
  }),
  'a let-through': () => ({
    policy: { letThrough: 0.3 },
    rules: [rule('block', 'amount < 12')],
    shows: ({ letThrough }) => letThrough === 0.3,
  }),
  lists: () => ({
    rows: (row) => ({ ...row, email: `${row.id.length % 2 ? 'Payer' : 'PAYER'}.${row.customer}@example.com` }),
    policy: {
      lists: {
        banned: Array.from({ length: 3 }, (_, at) => ({
          value: `payer.c${at}@example.com`,
          expires: at % 2 ? '2025-04-10' : undefined,
        })),
      },
    },
    rules: [rule('block', 'email in @banned')],
    shows: ({ rule }) => rule === 'block email in @banned',
  }),
  'history that only rules read': () => ({
    rules: [
      { ...rule('block', 'customer_count_36h > 1'), watch: true },
      rule('challenge', 'customer_distinct_merchant_5d > 5'),
      rule('review', 'merchant_known_frauds > 0 and country_count_12h < 3'),
    ],
    shows: [({ watched }) => watched, ({ rule }) => rule?.includes('distinct'), ({ rule }) => rule?.includes('known')],
  }),
  outcomes: (random) => ({
    rows: (row) => {
      const outcome = ['declined', 'refunded', 'challenge_failed'][random.below(row.is_fraud ? 1 : 12)] ?? null;
      const knownAt = new Date(Date.parse(row.time) + random.below(4) * DAY).toISOString();
      return { ...row, outcome, outcome_time: outcome && outcome !== 'declined' ? knownAt : null };
    },
    rules: [
      rule('review', 'merchant_refunded_7d > 1'),
      rule('challenge', 'country_declined_2h + card_challenge_failed_3d > 0'),
    ],
    shows: [
      ({ rule }) => rule?.includes('refunded'),
      ({ rule }) => rule?.includes('declined'),
      (_, { encoder }) => encoder.some(({ column }) => column.includes('_declined_')),
      (_, { encoder }) => encoder.every(({ column }) => !column.includes('outcome')),
    ],
  }),
  // The threshold is set to suit a usual day, so one day gets the payments of ten.
  capacity: () => ({
    rows: (row) => {
      const since = Date.parse(row.time) - BUSY_DAY;
      return since > 0 && since < 10 * DAY ? { ...row, time: new Date(BUSY_DAY + since / 10).toISOString() } : row;
    },
    options: { dailyCapacity: 9, flag: 'top:90%' },
    shows: ({ action, overflow, reasons }) => action === 'allow' && overflow && reasons.length > 0,
  }),
};

const MIXES = [
  ['ties', 'late labels', 'gaps', 'blocks', 'blocks that cause blocks', 'other rules'],
  ['capacity', 'late labels', 'blocks', 'accounts that pay and are paid'],
  ['capacity', 'ties', 'late labels', 'gaps', 'other rules'],
  ['late labels', 'gaps', 'joined, converted and derived columns'],
  ['late labels', 'gaps', 'four actions', 'a let-through', 'lists'],
  ['ties', 'late labels', 'gaps', 'history that only rules read', 'outcomes'],
];

export const scenarios = MIXES.map((names, seed) => {
  const random = new Random(seed);
  const traits = names.map((name) => TRAITS[name](random));
  const rows = simulatedPayments(2000, seed).map((row) =>
    traits.reduce((made, trait) => trait.rows?.(made) ?? made, row),
  );
  const rules = traits.flatMap((trait) => trait.rules ?? []);
  const parts = traits.flatMap((trait) => trait.policy ?? []);
  const policy = parts.length > 0 ? Object.assign({ rules }, ...parts) : undefined;
  const options = {
    method: 'boosting',
    set: ['trees=20'],
    entity: 'card,merchant',
    ignore: 'customer',
    labelDelay: `${LABEL_DELAY / DAY}d`,
    testFrom: TEST_FROM,
    ...(!policy && { rules }),
    ...Object.assign({}, ...traits.map((trait) => trait.options)),
  };
  const sent = rows.map((row) => Object.assign({ ...row }, ...traits.map((trait) => trait.fields?.(row))));
  const tables = Object.assign({}, ...traits.map((trait) => trait.tables));
  return {
    name: names.join(', '),
    seed,
    rows,
    sent,
    tables,
    policy,
    options,
    signs: traits.flatMap((trait) => trait.shows ?? []),
  };
});
