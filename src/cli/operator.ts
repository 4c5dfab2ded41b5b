import { InputError, suggest } from '../core/errors.js';

/** Who the audit log says ran a command on the store. */
export const operator = (): string => `${process.env.USER ?? process.env.USERNAME ?? 'unknown'} (command line)`;

/** The action that a command's first argument names. */
export function chooseAction<Action>(command: string, actions: Record<string, Action>, typed: string): Action {
  if (Object.hasOwn(actions, typed)) return actions[typed];
  throw new InputError(`${command} has no action "${typed}".`, suggest(typed, Object.keys(actions)));
}
