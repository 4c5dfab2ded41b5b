import type { Roles } from '../../core/schema.js';
import { card, facts } from './blocks.js';
import type { Html } from './html.js';

const MOST_NAMES = 40;

function names(list: readonly string[]): string {
  const more = list.length > MOST_NAMES ? ` and ${list.length - MOST_NAMES} more` : '';
  return list.slice(0, MOST_NAMES).join(', ') + more;
}

export function rolesCard(roles: Roles): Html {
  return card(
    'What each column was taken for',
    'Where a guess is wrong, name the column with --label, --amount, --time, --entity or --ignore.',
    facts({
      Label: roles.label ?? 'None',
      Amount: roles.amount ?? 'None',
      Time: roles.time ?? 'None',
      'Label known at': roles.labelTime,
      Id: roles.id,
      Entities: names(roles.entities),
      Features: names(roles.features),
      'Left out': names(roles.leftOut.map(({ column, reason }) => `${column || 'unnamed column'} (${reason})`)),
    }),
  );
}
