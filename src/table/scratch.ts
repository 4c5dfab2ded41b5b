import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A private temporary folder, made on first use and removed at the latest when the process ends. */
export class Scratch {
  private folder: string | undefined;
  private count = 0;

  newPath(): string {
    if (!this.folder) process.once('exit', this.remove);
    this.folder ??= mkdtempSync(join(tmpdir(), 'fraudlens-'));
    return join(this.folder, String(this.count++));
  }

  readonly remove = (): void => {
    process.off('exit', this.remove);
    if (this.folder) rmSync(this.folder, { recursive: true, force: true });
    this.folder = undefined;
  };
}
