import type { ResolvedQuery } from '@/lib/datasets/resolve-query';
import { readRollup, type AnswerOptions, type Read } from './answer';
import type { Observed } from './observe';
import type { ReadPlan } from './plan-read';
import { readsSource } from './routed-sql';
import type { Reason } from './schema';
import { survey } from './survey';

interface Begun {
  query: ResolvedQuery;
  plan: ReadPlan;
  state: string | undefined;
  outcome: Promise<Read | Reason>;
}

/**
 * Reads a rollup as planned from the last known fingerprints, while the current ones are read. The rows are used only
 * if those turn out the same and lead to the same plan. The source is never read on a guess, as that can cost much.
 */
export class HeadStart {
  private readonly unwanted = new AbortController();
  private begun: Promise<Begun | null> | null = null;

  constructor(private readonly options: Omit<AnswerOptions, 'observed'>) {}

  /** Whatever fails here is met again, or not, with the current fingerprints. */
  begin(presumed: Promise<Observed>, resolve: (observed: Observed) => ResolvedQuery): void {
    this.begun = presumed.then((observed) => this.read(resolve(observed), observed)).catch(() => null);
  }

  readonly take = async (query: ResolvedQuery, plan: ReadPlan, observed: Observed): Promise<Read | Reason | null> => {
    const begun = await this.begun;
    const state = stateOf(observed);
    if (begun?.query !== query || state === undefined || begun.state !== state || !readsAlike(begun.plan, plan)) {
      this.abandon();
      return null;
    }
    this.begun = null;
    return begun.outcome;
  };

  /** Stops a read that was not taken. */
  abandon(): void {
    if (this.begun) this.unwanted.abort();
    this.begun = null;
  }

  private async read(query: ResolvedQuery, observed: Observed): Promise<Begun | null> {
    const { now, signal: callers } = this.options;
    const signal = callers ? AbortSignal.any([callers, this.unwanted.signal]) : this.unwanted.signal;
    const [plan] = (await survey(observed, query, now, signal)).plans;
    if (!plan || readsSource(plan)) return null;
    const outcome = readRollup(query, plan, { ...this.options, observed, signal });
    outcome.catch(() => undefined);
    return { query, plan, state: stateOf(observed), outcome };
  }
}

function stateOf({ sight }: Observed): string | undefined {
  return typeof sight === 'string' ? undefined : sight.live.state;
}

/** The same fingerprints give another plan once a partition has outlived the retention, or the staleness allowed. */
function readsAlike(early: ReadPlan, plan: ReadPlan): boolean {
  return early.rollup === plan.rollup && !readsSource(plan) && early.excluded.join() === plan.excluded.join();
}
