import { methods } from '../../src/methods/registry.js';
import { scorerFor } from '../../src/methods/scorers.js';
import { methodContract } from '../support/contract.js';

for (const method of methods) methodContract(method, scorerFor(method.kind));
