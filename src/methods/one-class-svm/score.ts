import * as z from 'zod';
import { defineScorer, modelFields } from '../scorer.js';
import { expansionFields, expansionScoring, isWholeExpansion } from '../svm/expansion.js';

const schema = z.object({ ...modelFields('one-class-svm'), ...expansionFields }).refine(isWholeExpansion);

export type OneClassSvm = Readonly<z.output<typeof schema>>;

export const oneClassSvmScorer = defineScorer<OneClassSvm>({ kind: 'one-class-svm', schema, ...expansionScoring });
