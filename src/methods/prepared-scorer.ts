import { runHere, Workspace } from '../compute/workspace.js';
import type { FittedModel, Plan, Scorer } from './scorer.js';

/** A model laid out once, to score one row at a time on the calling thread. Write the features into `row` first. */
export class PreparedScorer<Model extends FittedModel = FittedModel> {
  readonly row: Float32Array;
  private readonly space = new Workspace();
  private readonly out: Float64Array;
  private readonly scorePlan: Plan;
  private explainPlan: Plan | undefined;

  constructor(
    private readonly scorer: Scorer<Model>,
    private readonly model: Model,
  ) {
    this.row = this.space.zeros(Float32Array, model.cols);
    this.out = this.space.zeros(Float64Array, model.cols + 1);
    this.scorePlan = scorer.score(model, this.space);
  }

  score(): number {
    this.follow(this.scorePlan);
    return this.out[0];
  }

  /** Each column's contribution, then the base. */
  explain(): Float64Array {
    this.explainPlan ??= this.scorer.explain(this.model, this.space);
    this.follow(this.explainPlan);
    return this.out.slice();
  }

  private follow(plan: Plan): void {
    const free = this.space.mark();
    for (const step of plan(this.row, 1, this.out)) runHere(step);
    free();
  }
}
