import { assertDropBreaksNothing } from '@/lib/actions/drop';
import { changesBetween } from '@/lib/audit/changes';
import { recordChange, type Attempt } from '@/lib/audit/record';
import { CodedError, isCodedError } from '@/lib/core/errors';
import { log } from '@/lib/core/log';
import { deleteDataset } from '@/lib/datasets/datasets';
import type { Model } from '@/lib/datasets/model';
import { afterwards, watchSavedView, withImpact } from '@/lib/impact/announce';
import { ownNewView } from '@/lib/owners/owners';
import { dropManagedView } from '@/lib/refresh/drop';
import { findManagedView } from '@/lib/refresh/managed-views';
import { requestRefresh } from '@/lib/refresh/request';
import { deleteRollup, inTurn } from '@/lib/rollups/rollups';
import { isStoreDown, outageIn, unlessStoreDown } from '@/lib/store/outage';
import { commit, type Staged } from '@/lib/store/staged';
import { isTransactionTimeout, store, storeProvider } from '@/lib/store/store';
import { assertVersion } from '@/lib/store/version';
import { batchesOf } from './batches';
import { datasetOf, keyFor, NOUNS, type Definition } from './definition';
import { changesOf } from './forecast';
import { mistake } from './mistakes';
import type { Plan, Step } from './plan';
import type { Outcome } from './schema';
import { stage, type Staging } from './stage';
import type { Caller } from './state';
import { toDocument } from './to-document';

const TOO_SLOW = 'The store did not take the changes in time. Try again, or apply them in parts.';
const UNCONFIRMED =
  'If PostgreSQL went away just as it committed, those changes were saved after all: a dry run shows what is left to do.';

/** Saves all of a plan, or gives the problem that stopped it and says what could not be left as it was. */
export async function writePlan(plan: Plan, caller: Caller): Promise<Pick<Outcome, 'problems' | 'notes'>> {
  const { early, last } = batchesOf(plan.steps);
  const writer = new Writer(plan, caller);
  try {
    for (const batch of early) {
      await writer.save(batch);
      for (const step of batch) await blaming(step, () => awaitBuild(step));
    }
    await writer.save(last);
  } catch (error) {
    const left = await writer.undo();
    const notes = left.length === 0 ? [] : [...left, 'Nothing else was applied.'];
    if (isCodedError(error) && 'document' in error) {
      return { problems: [{ document: Number(error.document), ...mistake([], error.message) }], notes };
    }
    const ending = notes.length === 0 ? ['Nothing was applied.'] : notes;
    const doubt = isStoreDown(error) && storeProvider() === 'postgres' ? [UNCONFIRMED] : [];
    const message = [causeOf(error), ...ending, ...doubt].join(' ');
    throw new CodedError(isCodedError(error) ? error.code : 'UNAVAILABLE', message, { cause: error });
  }
  return { problems: [], notes: await followUp(plan, caller) };
}

/** Everything is applied by now, so a failure here is only a note. */
async function followUp({ steps }: Plan, { actor }: Caller): Promise<string[]> {
  const notes: string[] = [];
  for (const { definition, table } of steps) {
    if (table?.build === 'create') {
      await ownNewView(actor, table.connection, table.id).catch((error: unknown) =>
        notes.push(`${titleOf(definition)} is applied, but has no owner. ${causeOf(error)}`),
      );
    }
    if (table && definition.kind === 'sqlView') await afterwards(watchSavedView(table.connection, table.id));
  }
  return notes;
}

const titleOf = ({ kind, name }: Definition): string => `The ${NOUNS[kind]} "${name}"`;

function causeOf(error: unknown): string {
  if (isCodedError(error)) return error.message;
  if (isTransactionTimeout(error)) return TOO_SLOW;
  const outage = outageIn(error);
  if (outage === null) log().error({ err: error }, 'Part of an apply failed');
  return outage ?? "Something went wrong in Viewkeeper. The cause is in the server's log.";
}

async function blaming<T>({ index }: Step, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw isCodedError(error) ? Object.assign(error, { document: index }) : error;
  }
}

async function awaitBuild({ table }: Staging): Promise<void> {
  const view = table?.build ? await findManagedView(table.connection, table.id) : null;
  if (view) await requestRefresh(view, { wait: true });
}

class Writer {
  private readonly saved: Step[] = [];

  constructor(
    private readonly plan: Plan,
    private readonly caller: Caller,
  ) {}

  /** One transaction, with the audit entries in it. */
  async save(batch: readonly Step[]): Promise<void> {
    const models = new Map<string, Model>();
    const saves: Staged[] = [];
    for (const step of batch) {
      // After a build, the real tables replace those that stood in.
      const staging =
        this.saved.length === 0
          ? step
          : await blaming(step, () => this.stage(step.definition, step.stored?.version ?? 0, models));
      if (step.table && staging.table) step.table.build = staging.table.build;
      const entry = this.entry(step, step.stored?.definition, staging.definition);
      for (const { write, settle } of [this.datasetGuard(step), ...staging.saves, recording(entry)]) {
        saves.push({
          write: (transaction) => blaming(step, () => write(transaction)),
          settle: settle && (() => afterwards(settle())),
        });
      }
    }
    const commitAll = async (): Promise<void> => {
      await commit(...saves);
      this.saved.push(...batch);
    };
    try {
      await withImpact(this.caller.actor, changesOf(batch), () => holdingRollups(batch, commitAll));
    } catch (error) {
      if (!batch.every((step) => this.saved.includes(step))) throw error;
      log().error({ err: error }, 'Owners could not be told of an apply');
    }
  }

  /** Takes back the batches that were committed. Says what it could not. */
  async undo(): Promise<string[]> {
    const notes: string[] = [];
    // What is restored may have come to read something new, which can only go after it.
    const [changed, created] = [this.saved.filter(({ stored }) => stored), this.saved.filter(({ stored }) => !stored)];
    for (const step of [...changed, ...created.reverse()]) {
      const title = titleOf(step.definition);
      let state = 'was saved first, and undoing that failed';
      try {
        const restored = await this.takeBack(step);
        state = 'has its earlier definition back, but is not yet rebuilt from it';
        if (restored) await awaitBuild(restored);
      } catch (error) {
        notes.push(`${title} ${state}. ${causeOf(error)}`);
      }
    }
    return notes;
  }

  /** Gives what it restored; null if it was new. */
  private async takeBack(step: Step): Promise<Staging | null> {
    const { definition, stored, table } = step;
    const entry = { ...this.entry(step, definition, stored?.definition), action: 'Undo part of a failed apply' };
    if (stored) {
      // The version that this apply wrote: an edit made since then is not overwritten.
      const staging = await this.stage(stored.definition, stored.version + 1, new Map());
      await holdingRollups([step], () => commit(...staging.saves, recording(entry)));
      return staging;
    }
    const view = table && (await findManagedView(table.connection, table.id));
    if (view) await assertDropBreaksNothing(view);
    if (definition.kind === 'rollup') await deleteRollup(definition.name);
    else if (definition.kind === 'dataset') await deleteDataset(definition.name);
    else if (view) await dropManagedView(view);
    await recordChange(store(), entry).catch(unlessStoreDown);
    return null;
  }

  private stage(definition: Definition, version: number, models: Map<string, Model>): Promise<Staging> {
    return stage(definition, { version, models, standIns: new Map(), hiddenCharts: this.plan.state.hiddenCharts });
  }

  /** A chart or rollup was checked against its dataset, which must not have been edited since. */
  private datasetGuard({ definition, after }: Step): Staged {
    const name = after.some((step) => step.definition.kind === 'dataset') ? undefined : datasetOf(definition);
    return {
      write: async (transaction) => {
        if (name === undefined) return;
        const row = await transaction.dataset.findUnique({ where: { name }, select: { version: true } });
        assertVersion(`Dataset "${name}"`, row?.version, this.plan.state.stored.get(keyFor('dataset', name))?.version);
      },
    };
  }

  private entry({ definition, table }: Step, before?: Definition, after?: Definition): Attempt {
    const { route, action } = this.caller.routes[definition.kind];
    return {
      actor: this.caller.actor,
      route,
      action,
      reason: 'Applied from files',
      object: definition.kind === 'sqlView' ? table?.id : definition.name,
      connection: 'connection' in definition.body ? definition.body.connection : table?.connection,
      changes: changesBetween(before && toDocument(before), after && toDocument(after)),
    };
  }
}

function recording(entry: Attempt): Staged {
  return { write: (transaction) => recordChange(transaction, entry) };
}

/** Taken in one order, so that two applies cannot wait for each other. */
function holdingRollups(steps: readonly Step[], work: () => Promise<void>): Promise<void> {
  const names = steps.flatMap(({ definition: { kind, name } }) => (kind === 'rollup' ? [name] : [])).sort();
  return names.reduce((inner, name) => () => inTurn(name, inner), work)();
}
