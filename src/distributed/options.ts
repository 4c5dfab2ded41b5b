import * as z from 'zod';

export const workerOptions = z.strictObject({
  queue: z.string().describe('The Valkey or Redis server, as redis://HOST:PORT'),
  root: z.string().describe('The shared folder. Nothing outside it is read or written'),
  lockSeconds: z
    .number()
    .min(1)
    .default(15)
    .describe("How long after a worker's last sign of life its job goes to another"),
});
