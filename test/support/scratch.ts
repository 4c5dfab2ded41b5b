import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';

const root = mkdtempSync(join(tmpdir(), 'fraudlens-test-'));
afterAll(() => rmSync(root, { recursive: true, force: true }));

/** A new, empty folder that is removed when the test file ends. */
export const scratchFolder = () => mkdtempSync(join(root, 'case-'));
