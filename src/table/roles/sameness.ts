import { type Column, cellsOf, columnNamed, type Table } from '../../core/table.js';
import type { Warn } from '../block.js';
import type { Glimpse } from '../kinds.js';
import type { RolePlan } from './plan.js';

/** The glimpses again, now that all the rows show which columns are empty or constant. */
export function withSameness(glimpses: readonly Glimpse[], table: Table): Glimpse[] {
  return glimpses.map((glimpse) => ({
    ...glimpse,
    sameness: samenessOf(columnNamed(table, glimpse.name), table.rows),
  }));
}

function samenessOf(column: Column, rows: number): Glimpse['sameness'] {
  const cells = cellsOf(column);
  for (let row = 1; row < rows; row++) if (!Object.is(cells[row], cells[0])) return undefined;
  if (column.kind === 'text' ? cells[0] < 0 : Number.isNaN(cells[0])) return 'empty';
  return rows > 1 ? 'constant' : undefined;
}

/** Whether a role has moved to another column, which a note then says. */
export function rolesMoved(before: RolePlan, after: RolePlan, warn: Warn): boolean {
  const moved = (['label', 'amount', 'time', 'labelTime'] as const).filter((role) => before[role] !== after[role]);
  for (const role of moved) {
    if (before[role] && after[role]) warn(`Column "${before[role]}" never varies, so "${after[role]}" takes its role.`);
  }
  return moved.length > 0;
}
