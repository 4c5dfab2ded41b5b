import type { Roles } from '../core/schema.js';
import type { TimeUnit } from '../core/time.js';

const MOST_NAMES = 8;

export function listed(names: readonly string[]): string {
  if (names.length <= MOST_NAMES) return names.join(', ');
  return `${names.slice(0, MOST_NAMES - 1).join(', ')} and ${names.length - MOST_NAMES + 1} more`;
}

/** A heading and its text, as one line of a summary. */
export function line(heading: string, text: string): string {
  return `${heading.padEnd(10)}${text}`;
}

/** What each column was taken for, so that a wrong guess is seen at once. */
export function roleLines(roles: Roles, timeUnit: TimeUnit | undefined): string[] {
  const time = roles.time !== undefined && timeUnit ? `${roles.time} (${timeUnit}s)` : roles.time;
  const named = {
    label: roles.label ?? '(none)',
    amount: roles.amount ?? '(none)',
    time: time ?? '(none)',
    id: roles.id,
    entities: listed(roles.entities),
  };
  const leftOut = roles.leftOut.map(({ column, reason }) => `${column || 'unnamed column'} (${reason})`);
  return [
    line(
      'Roles',
      Object.entries(named)
        .flatMap(([role, column]) => (column ? `${role}: ${column}` : []))
        .join('   '),
    ),
    line('Columns', listed(roles.features)),
    ...(leftOut.length > 0 ? [line('Left out', listed(leftOut))] : []),
  ];
}
