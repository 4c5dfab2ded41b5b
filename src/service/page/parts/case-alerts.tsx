import { useLayoutEffect, useState } from 'preact/hooks';
import { countOf, formatNumber } from '../../../core/wording.js';
import type { Queue, ShownPayment } from '../../review/shapes.js';
import { withQuery } from '../address.js';
import { useFetched } from '../fetching.js';
import { useKeys } from '../keys.js';
import { giveVerdict, type Verdict } from '../verdicts.js';
import { money } from '../wording.js';
import { Notes } from './activity.js';
import { Dialog } from './dialog.js';
import { Pager } from './filters.js';
import { Card } from './layout.js';
import { Loaded } from './loaded.js';
import { PaymentTable } from './payments.js';

/** As many as one request may label. */
const ALERTS_A_PAGE = 1000;

/** A page of a case's alerts, and one verdict for those that are ticked. A merger may change `id`. */
export function CaseAlerts({ id, after }: { id: number; after?: string }) {
  const queue = useFetched<Queue>(withQuery('v1/alerts', { status: 'all', case: id, limit: ALERTS_A_PAGE, after }));
  const { alerts = [], timeUnit, next } = queue.data ?? {};
  const [ticked, setTicked] = useState<Map<number, ShownPayment['revision']>>();
  const [asked, ask] = useState<Verdict>();
  // An alert that has been labelled since it was ticked is ticked no longer.
  const isTicked = ({ sequence, revision }: ShownPayment) =>
    Boolean(ticked?.has(sequence)) && ticked?.get(sequence) === revision;
  const chosen = alerts.filter(isTicked);
  const open = alerts.filter(({ label }) => !label);
  const tick = (payments: readonly ShownPayment[]) =>
    setTicked(new Map(payments.map(({ sequence, revision }) => [sequence, revision])));
  const askFor = (verdict: Verdict) => () => chosen.length > 0 && ask(verdict);
  const total = chosen.reduce((sum, { amount = 0 }) => sum + amount, 0);
  const replaced = chosen.filter(({ label }) => label).length;
  // Only the alerts that were here at first start ticked. One that joins later has not been looked at.
  useLayoutEffect(() => {
    if (queue.data && !ticked) tick(open);
  });
  // A question whose alerts have all been labelled by others must not come back with the next tick.
  useLayoutEffect(() => void (chosen.length === 0 && ask(undefined)), [chosen.length]);
  useKeys({ f: askFor('fraud'), g: askFor('genuine') });

  const box = (payment: ShownPayment) => (
    <input
      type="checkbox"
      aria-label={`Select ${payment.id}`}
      checked={isTicked(payment)}
      onChange={() => tick(isTicked(payment) ? chosen.filter((other) => other !== payment) : [...chosen, payment])}
    />
  );
  const controls = (
    <div class="line">
      <button
        type="button"
        class="plain"
        onClick={() => tick(chosen.length > 0 ? [] : open.length > 0 ? open : alerts)}
      >
        {chosen.length > 0 ? 'Select none' : `Select all${open.length > 0 ? ' open' : ''}`}
      </button>
      <button type="button" class="genuine" disabled={chosen.length === 0} onClick={askFor('genuine')}>
        Genuine <kbd>G</kbd>
      </button>
      <button type="button" class="fraud" disabled={chosen.length === 0} onClick={askFor('fraud')}>
        Fraud <kbd>F</kbd>
      </button>
    </div>
  );
  return (
    <>
      <Notes payments={alerts} timeUnit={timeUnit} />
      <Card
        title="Alerts"
        about={`${formatNumber(chosen.length)} of ${formatNumber(alerts.length)} selected`}
        controls={controls}
      >
        <Loaded from={queue}>
          {() => <PaymentTable payments={alerts} timeUnit={timeUnit} first={{ name: 'Select', cell: box }} />}
        </Loaded>
        <Pager next={next} />
      </Card>
      {asked && chosen.length > 0 && (
        <Dialog
          title={`Mark ${countOf(chosen.length, 'payment')} ${asked}?`}
          confirm={{
            text: `Mark ${asked}`,
            tone: asked,
            act: ({ note }) => giveVerdict(chosen, asked, note.trim() || undefined),
          }}
          close={() => ask(undefined)}
        >
          <p>
            {total > 0 && `They come to ${money(total)}. `}
            {replaced > 0 && `This replaces ${countOf(replaced, 'label')}. `}
            Alerts that join the case later stay open.
          </p>
          <label>
            Note
            <input name="note" maxLength={2000} autocomplete="off" />
          </label>
        </Dialog>
      )}
    </>
  );
}
