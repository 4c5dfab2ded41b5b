import { describe, expect, test } from 'vitest';
import { Random } from '../../src/core/random.js';
import { DAY, MINUTE } from '../../src/core/time.js';
import { decider } from '../../src/engine/decide.js';
import { NO_MODEL, setUp } from '../../src/model/setup.js';
import { policyScorer } from '../../src/runtime.js';

const roles = { id: 'id', time: 'time', amount: 'amount', entities: ['card', 'email', 'ip'] };
const START = Date.parse('2026-03-01T00:00:00Z');
const rule = (when, action = 'block', more = {}) => ({ name: 'it', when, action, ...more });
let ids = 0;
const payment = (after, fields) => ({
  id: `p${ids++}`,
  time: new Date(START + after).toISOString(),
  amount: 20,
  ...fields,
});
const scorerWith = (rules, more) => policyScorer({ roles, rules, ...more });

describe('with no model', () => {
  test('a fraud counts from the moment that it is reported, for good, until it is corrected', () => {
    const scorer = scorerWith([rule('card_known_frauds > 0')]);
    const first = payment(0, { card: 'a' });
    const actionAfter = (days) => scorer.decide(payment(days * DAY, { card: 'a' })).action;
    scorer.decide(first);
    scorer.label(first, true, new Date(START + 2 * DAY));
    scorer.label(first, false, new Date(START + 500 * DAY));
    expect([1, 2, 400, 500].map(actionAfter)).toEqual(['allow', 'block', 'block', 'allow']);
  });

  test('card testing shows as distinct cards from an address within minutes', () => {
    const scorer = scorerWith([rule('ip_distinct_card_5m >= 10', 'review')]);
    const tries = Array.from({ length: 300 }, (_, at) =>
      payment(at * 1000, { card: `c${at}`, ip: '203.0.113.9', amount: 1.5 }),
    );
    const decisions = tries.map((one) => scorer.decide(one));
    expect(decisions.map(({ action }) => action)).toEqual(tries.map((_, at) => (at < 9 ? 'allow' : 'review')));
    expect(decisions[9].reasons[0].text).toBe('rule "it" applies');
  });

  test('an outcome counts once, from when it was known, while its payment is in the window', () => {
    const scorer = scorerWith([
      rule('ip_declined_60m == 1'),
      { ...rule('ip_refunded_1h > 0', 'review'), name: 'other' },
    ]);
    const first = payment(0, { ip: 'x' });
    scorer.decide(first);
    for (const minutes of [20, 10, 15]) scorer.outcome(first, 'declined', new Date(START + minutes * MINUTE));
    const actions = [9, 10, 59, 60].map((minutes) => scorer.decide(payment(minutes * MINUTE, { ip: 'x' })).action);
    expect(actions).toEqual(['allow', 'block', 'block', 'allow']);
    expect(() => scorer.outcome(first, 'refund')).toThrow('Did you mean "refunded"?');
  });

  test('outcomes are counted as their definition says, with ties, late payments and repeated news', () => {
    const random = new Random(1);
    const counts = Array.from({ length: 40 }, (_, count) => ({
      ...rule(`ip_refunded_30m == ${count}`),
      name: `${count}`,
    }));
    const scorer = scorerWith(counts);
    const past = [];
    for (let step = 0; step < 1500; step++) {
      const at = (Math.floor(step / 3) - random.below(5)) * MINUTE;
      const paid = payment(at, { ip: `ip${random.below(3)}` });
      const known = past.filter(
        (one) => one.paid.ip === paid.ip && one.at > at - 30 * MINUTE && one.at <= at && one.knownAt <= at,
      );
      expect(scorer.decide(paid).rule).toBe(`${known.length}`);
      past.push({ paid, at, knownAt: Infinity });
      const refunded = past.at(-1 - random.below(Math.min(20, past.length)));
      const knownAt = refunded.at + random.below(3) * random.below(20) * MINUTE;
      scorer.outcome(refunded.paid, 'refunded', new Date(START + knownAt));
      refunded.knownAt = Math.min(refunded.knownAt, knownAt);
    }
  });

  test('a watched rule is counted, wherever it stands, and decides nothing', () => {
    const watched = { ...rule('amount > 10', 'block', { watch: true }), name: 'draft' };
    const scorer = scorerWith([rule('amount > 100', 'challenge'), watched]);
    const found = [5, 50, 500].map((amount) => scorer.decide(payment(0, { amount })));
    expect(found.map(({ action, watched }) => [action, watched])).toEqual([
      ['allow', undefined],
      ['allow', ['draft']],
      ['challenge', ['draft']],
    ]);
  });

  test('a new field gets the kind that its rules need, and a payment may lack it', () => {
    const scorer = scorerWith([
      rule('country == "XX" or tries == 7'),
      { name: 'young', when: 'time - signup < 1h and tries > 2 and device_count_1h == 1', action: 'review' },
    ]);
    const fields = [{}, { country: 'XX' }, { tries: 7 }, { tries: 3, signup: '2026-02-28T23:30:00Z', device: 'd' }];
    expect(fields.map((some) => scorer.decide(payment(0, some)).action)).toEqual(['allow', 'block', 'block', 'review']);
  });

  test('the share of blocks that is let through is as asked, and the same each time', () => {
    const payments = Array.from({ length: 5000 }, () => payment(0, { email: 'a@b.c' }));
    const decided = (when) => {
      const scorer = scorerWith([rule(when)], { letThrough: 0.1, lists: { banned: ['a@b.c'] } });
      return payments.map((one) => scorer.decide(one)).filter(({ action }) => action === 'allow');
    };
    const through = decided('amount > 1');
    expect(Math.abs(through.length - 500)).toBeLessThan(70);
    expect(through[0]).toMatchObject({ rule: 'it', letThrough: 0.1, reasons: [{ column: 'rule' }] });
    expect(decided('amount > 1')).toEqual(through);
    expect(decided('email in @banned')).toEqual([]);
  });
});

describe('a list', () => {
  const banned = ['Crook@Example.com', '4111 1111 1111 1111', '203.0.113.77/24', '2001:DB8::/32', 42, 'aBc'];
  const listed = (lists) => scorerWith([rule('email in @banned')], { lists });

  test.each([
    ['crook@EXAMPLE.com', 'block'],
    ['4111-1111-1111-1111', 'block'],
    ['203.0.113.5', 'block'],
    ['203.0.114.5', 'allow'],
    ['2001:db8:1::7', 'block'],
    ['42', 'block'],
    ['abc', 'allow'],
  ])('gives %s a %s', (email, action) => expect(listed({ banned }).decide(payment(0, { email })).action).toBe(action));

  test('that is large finds each of its values, and no other', () => {
    const list = listed({ banned: Array.from({ length: 60_000 }, (_, at) => `v${2 * at}`) }).lists.get('banned');
    list.delete('v0');
    const found = Array.from({ length: 120_000 }, (_, at) => at).filter((at) => list.has(`v${at}`, 0));
    expect([found.length, found.every((at) => at > 0 && at % 2 === 0)]).toEqual([59_999, true]);
  });

  test('holds a value from the very time that it starts', () => {
    const list = listed({ banned: [] }).lists.get('banned').add('a', undefined, START);
    expect([list.has('a', START - 1), list.has('a', START)]).toEqual([false, true]);
  });

  test("expires by the payment's time, and changes from the next decision", () => {
    const scorer = listed({ banned: [{ value: 'a', note: 'chargeback', expires: '2026-03-02' }] });
    const actionOf = (email, after) => scorer.decide(payment(after, { email })).action;
    expect([actionOf('a', DAY - 1), actionOf('a', DAY), actionOf('b', DAY)]).toEqual(['block', 'allow', 'allow']);
    scorer.lists.get('banned').add('b');
    expect(actionOf('b', DAY)).toBe('block');
    scorer.lists.get('banned').delete('b');
    expect(actionOf('b', DAY)).toBe('allow');
  });
});

test.each([
  [{ rules: [rule('amuont > 5')] }, /Rule "it".*no column or feature "amuont".*Did you mean "amount"/s],
  [{ rules: [rule('card_cont_1h > 5')] }, /Rule "it".*no column or feature "card_cont_1h"/],
  [{ rules: [rule('emial_count_1h > 5')] }, /Rule "it".*no column or feature "emial_count_1h"/],
  [{ rules: [rule('score > 5')] }, /Rule "it".*no column or feature "score"/],
  [{ rules: [rule('tries > 5 and')] }, /Rule "it".*missing or out of place/],
  [{ rules: [rule('tries > 5 and amuont > 1')] }, /Rule "it".*"amuont"/],
  [{ rules: [rule('email in @baned')], lists: { banned: [] } }, /Rule "it".*Did you mean "banned"/s],
  [{ rules: [rule('amount > 5', 'blok')] }, /Rule 1 \("it"\).*Did you mean "block"/s],
  [{ rules: [rule('card == "4111111111111111"')] }, /Rule "it" holds what looks like a card number/],
  [{ roles: {}, rules: [rule('card_count_1h > 5')] }, /Rule "it".*needs each payment's time/],
  [{ lists: { banned: ['a', 2 ** 60] } }, /Item 2 of the list "banned"/],
  [{ lists: { banned: [{ value: 'a', expires: 'soon' }] } }, /Item 1 of the list "banned" expires at no valid time/],
  [{ costs: { challengeStops: 0.9 } }, /only part of a challenge/],
  [{ costs: { declinedMargin: 30 } }, /between 0 and 1/],
  [{ roles: { amount: 'total', entities: ['total'] } }, /needs "total" to hold text/],
  [{ rule: [] }, /no option "rule".*Did you mean "rules"/s],
])('%j is refused', (policy, message) => expect(() => policyScorer({ roles, ...policy })).toThrow(message));

test("the day's capacity is full at its number of checks, and turns away only the model's own reviews", () => {
  const policy = { ...NO_MODEL.policy, by: 'score', threshold: 1, dailyCapacity: 2 };
  const decide = decider(setUp({ ...NO_MODEL, policy }, { roles, rules: [rule('amount > 100', 'review')] }));
  const outcome = (score, amount, checksUsed) => {
    const { action, overflow } = decide(score, () => amount, checksUsed);
    return overflow ? `${action} for want of capacity` : action;
  };
  expect([outcome(1, 20, 1), outcome(1, 20, 2), outcome(0, 20, 2), outcome(1, 200, 2)]).toEqual([
    'review',
    'allow for want of capacity',
    'allow',
    'review',
  ]);
});
