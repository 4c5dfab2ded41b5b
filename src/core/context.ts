import type { Run } from './run.js';

/** A run's controls, with a place for its warnings. */
export interface Context extends Run {
  warn(message: string): void;
}

/** Each warning is kept once. */
export function createContext({ signal, onProgress }: Run): Context & { readonly warnings: string[] } {
  const warnings: string[] = [];
  const warn = (message: string): void => {
    if (!warnings.includes(message)) warnings.push(message);
  };
  return { signal, onProgress, warnings, warn };
}
