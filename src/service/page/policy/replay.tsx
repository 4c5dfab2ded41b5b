import { countOf, formatChange, formatNumber } from '../../../core/wording.js';
import type { PolicyReplay } from '../../policy/shapes.js';
import { Figures, Tag } from '../parts/layout.js';
import { PaymentLink } from '../parts/payments.js';
import { Table } from '../parts/table.js';
import { money } from '../wording.js';

const signed = (amount: number | undefined) => (amount === undefined ? '' : formatChange(amount, 2));

function Move({ from, to }: { from: string; to: string }) {
  return (
    <>
      <Tag kind={from} /> → <Tag kind={to} />
    </>
  );
}

export function ReplayView({ replay }: { replay: PolicyReplay }) {
  const { payments, frauds, unsettled, changed, changes, examples, difference, rules } = replay;
  return (
    <>
      <Figures
        of={[
          ['Net money', signed(difference.saving) || 'No amounts', 'against what was done'],
          [
            'Frauds stopped',
            formatChange(difference.frauds),
            `${formatChange(difference.genuine)} genuine stopped or checked`,
          ],
        ]}
      />
      <p>
        <strong>{formatNumber(changed)}</strong> of {countOf(payments, 'payment')} would have had another action.{' '}
        <span class="quiet">
          The replayed payments hold {countOf(frauds, 'known fraud')}.
          {unsettled > 0 && ` ${formatNumber(unsettled)} have no label yet, so frauds among them earn nothing here.`}
        </span>
      </p>
      <Table
        rows={changes}
        columns={[
          { name: 'Change', kind: 'tight', cell: (change) => <Move {...change} /> },
          { name: 'Payments', kind: 'figure', cell: (change) => formatNumber(change.payments) },
          { name: 'Frauds', kind: 'figure', cell: (change) => formatNumber(change.frauds) },
          { name: 'Amount', kind: 'figure', cell: ({ amount }) => money(amount) },
        ]}
      />
      <Table
        rows={rules}
        columns={[
          {
            name: 'Rule',
            cell: ({ name, watch }) => (
              <span class="clipped" title={name}>
                {name}
                {watch && ' (watch)'}
              </span>
            ),
          },
          { name: 'Matches', kind: 'figure', cell: ({ matched }) => formatNumber(matched) },
          { name: 'Frauds', kind: 'figure', cell: (rule) => formatChange(rule.frauds) },
          { name: 'Net money', kind: 'figure', cell: ({ saving }) => signed(saving) },
        ]}
      />
      {examples.length > 0 && (
        <details class="aside">
          <summary>The latest that would have changed</summary>
          {examples.map((example) => (
            <p key={example.sequence}>
              <Move {...example} /> <PaymentLink {...example} /> <Tag kind={example.label} />
            </p>
          ))}
        </details>
      )}
    </>
  );
}
