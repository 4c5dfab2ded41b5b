import { useLayoutEffect, useRef } from 'preact/hooks';
import type { SearchMatches } from '../../review/shapes.js';
import { go } from '../address.js';
import { refreshAfter, useFetched } from '../fetching.js';
import { useKeys } from '../keys.js';
import { Icon, LENS } from '../parts/icon.js';
import { Card, Heading } from '../parts/layout.js';
import { Empty, Loaded } from '../parts/loaded.js';
import { EntityLinks, PaymentTable } from '../parts/payments.js';
import { shared } from '../shared.js';

/** Held in memory alone. It may be a card's number, and a browser writes addresses and their state to disk. */
const sought = shared('');

export function SearchBox() {
  const field = useRef<HTMLInputElement>(null);
  useKeys({ '/': () => field.current?.focus() });
  function submit(event: SubmitEvent): void {
    event.preventDefault();
    const input = field.current as HTMLInputElement;
    if (!input.value.trim()) return;
    // The same text may find more by now.
    if (input.value.trim() === sought.get()) refreshAfter('change');
    sought.set(input.value.trim());
    input.value = '';
    input.blur();
    go('#/search', { replace: location.hash === '#/search' });
  }
  return (
    <search>
      <form onSubmit={submit}>
        <Icon path={LENS} />
        <input ref={field} type="search" aria-label="Search" placeholder="Order, card, e-mail…" autocomplete="off" />
        <kbd>/</kbd>
      </form>
    </search>
  );
}

/** Where the only match is, if there is only one. */
function onlyMatch({ entities, payments }: SearchMatches): string | undefined {
  const key = entities[0]?.key;
  const areAllIts = payments.every((payment) => payment.entities.some((entity) => entity.key === key));
  if (entities.length === 1 && areAllIts) return `#/entities/${key}`;
  return entities.length === 0 && payments.length === 1 ? `#/payments/${payments[0].sequence}` : undefined;
}

export function SearchScreen() {
  const text = sought.use();
  const matches = useFetched<SearchMatches>(text && 'v1/search', { body: { text } });
  const only = matches.data && onlyMatch(matches.data);
  useLayoutEffect(() => void (only && go(only, { replace: true })), [only]);
  const advice =
    'An exact order id, card or other entity is found at any age. Part of a value is found only in recent payments.';
  if (!text) return <Empty title="Search from the box above">{advice}</Empty>;
  return (
    <>
      <Heading title="Search" about={text} />
      <Loaded from={matches}>
        {({ entities, payments, timeUnit }) => (
          <>
            {entities.length > 0 && (
              <Card title="Entities">
                <EntityLinks entities={entities} />
              </Card>
            )}
            {payments.length > 0 && (
              <Card title="Payments">
                <PaymentTable payments={payments} timeUnit={timeUnit} />
              </Card>
            )}
            {entities.length + payments.length === 0 && <Empty title="Nothing matches">{advice}</Empty>}
          </>
        )}
      </Loaded>
    </>
  );
}
