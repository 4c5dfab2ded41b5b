import * as z from 'zod';
import { defineScorer, modelFields } from '../scorer.js';
import { expansionFields, expansionScoring, isWholeExpansion } from './expansion.js';

const schema = z.object({ ...modelFields('svm'), ...expansionFields }).refine(isWholeExpansion);

export type Svm = Readonly<z.output<typeof schema>>;

export const svmScorer = defineScorer<Svm>({ kind: 'svm', schema, ...expansionScoring });
