import { useLayoutEffect } from 'preact/hooks';
import { countOf, formatShare } from '../../../core/wording.js';
import type { ShownPolicy } from '../../policy/shapes.js';
import type { PaymentDetail } from '../../review/shapes.js';
import type { Address } from '../address.js';
import { useFetched } from '../fetching.js';
import { Activity } from '../parts/activity.js';
import { Card, Heading, Meter, Tag } from '../parts/layout.js';
import { Loaded } from '../parts/loaded.js';
import { EntityLink, PaymentTable } from '../parts/payments.js';
import { VerdictBar } from '../parts/verdict-bar.js';
import { hearOf } from '../verdicts.js';
import { money, riskOf, when } from '../wording.js';

export function PaymentScreen({ id }: Address) {
  return (
    <>
      <Heading title="Payment" />
      <PaymentView sequence={Number(id)} />
    </>
  );
}

interface PaymentProps {
  readonly sequence: number;
  /** What a list knows of it, to show until the rest has come. */
  readonly listed?: PaymentDetail;
  onVerdict?(): void;
}

export function PaymentView({ sequence, listed, onVerdict }: PaymentProps) {
  const fetched = useFetched<PaymentDetail>(`v1/payments/${sequence}`);
  useLayoutEffect(() => fetched.data && hearOf([fetched.data]), [fetched.data]);
  return (
    <div class="stack">
      <Loaded from={{ ...fetched, data: fetched.data ?? listed }}>
        {(payment) => (
          <>
            <section class="card stack" aria-label="Payment">
              <Headline payment={payment} />
              <VerdictBar payment={payment} onVerdict={onVerdict} />
              {payment.labels.length + payment.notes.length > 0 && (
                <Activity payments={[payment]} timeUnit={payment.timeUnit} />
              )}
            </section>
            <ItsCase payment={payment} />
            <div class="columns">
              <Reasons payment={payment} />
              <Fields payment={payment} />
            </div>
            {payment.recent.map(({ payments, hasEarlier, hasLater, ...entity }) => (
              <Card
                key={entity.key}
                title={<EntityLink entity={entity} named />}
                about={
                  hasEarlier || hasLater
                    ? `Payments around this one. It has ${[hasEarlier && 'earlier', hasLater && 'later'].filter(Boolean).join(' and ')} ones too.`
                    : payments.length > 1
                      ? 'All its payments'
                      : 'This is its only payment.'
                }
              >
                {payments.length > 1 && (
                  <PaymentTable
                    payments={payments}
                    timeUnit={payment.timeUnit}
                    of={entity.column}
                    current={sequence}
                    isBrief
                  />
                )}
              </Card>
            ))}
          </>
        )}
      </Loaded>
    </div>
  );
}

function Headline({ payment }: { payment: PaymentDetail }) {
  const { id, amount, action, label, time, timeUnit, probability } = payment;
  const risk = riskOf(payment);
  return (
    <div class="headline">
      <div>
        <div class="line">
          <h2>{money(amount) || id}</h2>
          <Tag kind={action} />
          <Tag kind={label} />
        </div>
        <p class="quiet">
          {id} · {when(time, timeUnit)}
        </p>
      </div>
      {risk && (
        <div class="risk">
          <strong>{risk}</strong> <span class="quiet">{probability === undefined ? 'score' : 'chance of fraud'}</span>
          {probability !== undefined && <Meter share={probability} tone={probability < 0.5 ? 'amber' : 'red'} />}
        </div>
      )}
    </div>
  );
}

function ItsCase({ payment }: { payment: PaymentDetail }) {
  const { alerts = 0, frauds = 0, claimedBy } = payment.caseTotals ?? {};
  if (alerts < 2 && !claimedBy) return null;
  return (
    <p class="banner blue">
      <span>
        Part of a case of <strong>{countOf(alerts, 'alert')}</strong>
        {frauds > 0 && `, with ${countOf(frauds, 'known fraud')}`}
        {claimedBy && `, claimed by ${claimedBy}`}.
      </span>
      <a href={`#/cases/${payment.case}`}>Open the case →</a>
    </p>
  );
}

function Reasons({
  payment: { reasons = [], rule, action, watched, overflow, letThrough },
}: {
  payment: PaymentDetail;
}) {
  const strongest = Math.max(...reasons.map(({ contribution }) => contribution));
  const remarks = [
    !action && 'It was loaded as history, so no decision was made.',
    action && reasons.length === 0 && (rule ? `The rule "${rule}" decided it.` : 'Nothing stood out.'),
    overflow && "A review was due, but the day's capacity was used up.",
    letThrough && `A block was due. It is among the ${formatShare(letThrough)} that are let through at random.`,
    watched && `Rules in watch mode that match: ${watched.join(', ')}.`,
  ];
  return (
    <Card title="Why">
      <ul class="reasons">
        {reasons.map(({ text, contribution }) => (
          <li key={text}>
            {text}
            {contribution > 0 && <Meter share={contribution / strongest} />}
          </li>
        ))}
        {remarks.map(
          (remark) =>
            remark && (
              <li key={remark} class="quiet">
                {remark}
              </li>
            ),
        )}
      </ul>
    </Card>
  );
}

function Fields({ payment: { id, fields, entities } }: { payment: PaymentDetail }) {
  const named = useFetched<ShownPolicy>('v1/policy').data?.fields ?? [];
  const isNamed = (name: string) => (Array.isArray(named) ? named.includes(name) : Object.hasOwn(named, name));
  const shown = fields.filter(({ value }) => value !== id);
  shown.sort((one, other) => Number(isNamed(other.name)) - Number(isNamed(one.name)));
  return (
    <Card title="Details">
      <dl class="pairs">
        {shown.map(({ name, value }) => {
          const entity = entities.find(({ column }) => column === name);
          // A customer may have written a field, so only those that the policy names may lead off the console.
          const isLink = isNamed(name) && /^https?:\/\/\S+$/i.test(`${value}`);
          return (
            <div key={name}>
              <dt>{name}</dt>
              <dd>
                {isLink ? (
                  <a href={`${value}`} target="_blank" rel="noreferrer">
                    {value}
                  </a>
                ) : entity ? (
                  <a href={`#/entities/${entity.key}`}>{value}</a>
                ) : (
                  value
                )}
              </dd>
            </div>
          );
        })}
      </dl>
    </Card>
  );
}
