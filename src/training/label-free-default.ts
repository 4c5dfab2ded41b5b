import type { Material } from './material.js';
import type { Recipe } from './recipe.js';

export function labelFreeRecipe(_material: Material): Recipe {
  return { method: { kind: 'isolation-forest' } };
}
