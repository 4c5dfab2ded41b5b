/** Fills built/ with what the source embeds as text: compiled kernels, and scripts that run in a worker or a page. */
import { mkdirSync } from 'node:fs';
import { embedKernels } from './embed-kernels.js';
import { embedScripts } from './embed-scripts.js';

mkdirSync('built/kernels', { recursive: true });
await embedKernels();
await embedScripts();
