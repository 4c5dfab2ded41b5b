import { countOf } from '../../../core/wording.js';
import type { ListSummary, ShownItem } from '../../policy/shapes.js';
import { type Address, withQuery } from '../address.js';
import { useFetched } from '../fetching.js';
import { AddValues } from '../parts/add-values.js';
import { Pager } from '../parts/filters.js';
import { Card, Heading, Tag } from '../parts/layout.js';
import { itemsPath, RemoveItem } from '../parts/list-items.js';
import { Loaded } from '../parts/loaded.js';
import { Table } from '../parts/table.js';
import { when } from '../wording.js';

const ITEMS_A_PAGE = 100;

export function ListsScreen({ query }: Address) {
  const lists = useFetched<ListSummary[]>('v1/lists');
  const name = query.name ?? lists.data?.[0]?.name;
  return (
    <>
      <Heading
        title="Lists"
        about={
          <>
            Use a list in a rule, as in <code>email in @banned</code>. Changes apply from the next payment.
          </>
        }
      />
      <div class="queue">
        <div class="stack">
          <Loaded from={lists}>
            {(all) =>
              all.length > 0 && (
                <section class="card list in-flow" aria-label="Lists">
                  <ol>
                    {all.map((list) => (
                      <li key={list.name}>
                        <a href={withQuery('#/lists', { name: list.name })} aria-current={list.name === name}>
                          <strong class="clipped">{list.name}</strong>
                          <span class="quiet">{countOf(list.items, 'value')}</span>
                          <span class="reason quiet">
                            {list.rules.length === 0 && 'No rule names it, so it decides nothing.'}
                            {list.rules.map((rule) => (
                              <div key={rule.name}>
                                <Tag kind={rule.action} /> {rule.name}
                              </div>
                            ))}
                          </span>
                        </a>
                      </li>
                    ))}
                  </ol>
                </section>
              )
            }
          </Loaded>
          <AddValues list={name} />
        </div>
        {name && <Items list={name} before={query.after} />}
      </div>
    </>
  );
}

function Items({ list, before }: { list: string; before?: string }) {
  const items = useFetched<ShownItem[]>(withQuery(itemsPath(list), { limit: ITEMS_A_PAGE + 1, before }));
  return (
    <Card title={list} about={items.data?.length === 0 ? 'It is empty.' : 'The latest first'}>
      <Loaded from={items}>
        {(rows) => (
          <>
            <Table
              rows={rows.slice(0, ITEMS_A_PAGE)}
              columns={[
                {
                  name: 'Value',
                  cell: ({ value }) => (
                    <strong class="clipped" title={value}>
                      {value}
                    </strong>
                  ),
                },
                {
                  name: 'Note',
                  kind: 'wide',
                  cell: ({ note, payment }) =>
                    note ?? (payment && <a href={`#/payments/${payment}`}>The reported payment</a>),
                },
                {
                  name: 'Expires',
                  kind: 'tight',
                  cell: ({ expires }) => expires !== undefined && `until ${when(expires).replace(' 00:00:00', '')}`,
                },
                { name: 'By', cell: ({ actor }) => <span class="clipped">{actor}</span> },
                { name: 'Added', kind: 'tight', cell: ({ at }) => when(at) },
                {
                  name: 'Change',
                  kind: 'tight',
                  cell: ({ item, value }) => <RemoveItem key={item} list={list} item={item} value={value} />,
                },
              ]}
            />
            <Pager next={rows[ITEMS_A_PAGE] && rows[ITEMS_A_PAGE - 1].item} />
          </>
        )}
      </Loaded>
    </Card>
  );
}
