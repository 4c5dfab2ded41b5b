import * as z from 'zod';

export const outFlag = z.string().optional().describe('The folder to write the files to');
