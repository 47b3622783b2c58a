import { isDeepStrictEqual } from 'node:util';
import { isCodedError } from '@/lib/core/errors';
import { counted } from '@/lib/core/words';
import { modifyQuery } from '@/lib/engines/clickhouse/view-query';
import { numbersBlocksInKeeper } from '@/lib/engines/clickhouse/table-traits';
import { oneNodeWarnings } from '@/lib/engines/cluster';
import type { Warehouse } from '@/lib/engines/warehouse';
import { HIDDEN, maskSecrets } from '@/lib/sql/mask';
import { display, trustedSql, type Sql } from '@/lib/sql/template';
import { withBoundNotes } from './bound-note';
import { laidOutVersion, readLiveView, rewriteLive, versionOf, type LiveView, type Version } from './live-view';
import { describeOutputs } from './sample';
import type { ChangeAnswer, ChosenBounds } from './schema';

/** A MODIFY QUERY, and what to say about it. */
export interface Change {
  plan: ChangeAnswer;
  /** Null when there is nothing to do, or `plan.error` says why it cannot be done. */
  statement: Sql | null;
  version: Version;
}

interface Wanted {
  version: Version;
  shown: string;
  notes: readonly string[];
  message: string;
  warnings: string[];
}

export function noChange(view: LiveView, message: string): Change {
  const text = maskSecrets(view.text);
  const plan = { message, basedOn: view.revision, before: text, after: text, sql: [], warnings: [], error: null };
  return { plan: { ...plan, status: 'unchanged' }, statement: null, version: view };
}

function changeTo(view: LiveView, { version, shown, notes, message, warnings }: Wanted, error: string | null): Change {
  const comment = withBoundNotes(view.comment, notes);
  const statement = modifyQuery(view.ref, trustedSql(version.text), comment === view.comment ? null : comment);
  const isReplicated = numbersBlocksInKeeper(view.catalog.tableOf(view.source)?.engine ?? '');
  const replicas = 'The source is replicated. Unless the database replicates its DDL, only this server’s view changes.';
  return {
    plan: {
      ...noChange(view, message).plan,
      status: 'planned',
      after: maskSecrets(shown),
      sql: [maskSecrets(display(statement))],
      warnings: [...warnings, ...(isReplicated ? [replicas] : [])],
      error,
    },
    statement: error === null ? statement : null,
    version,
  };
}

export async function planPrefilter(warehouse: Warehouse, view: LiveView, bounds: ChosenBounds): Promise<Change> {
  const { version, edits, notes } = rewriteLive(view, bounds);
  if (edits.length === 0) return noChange(view, `No join of ${view.id} is left to filter.`);
  const message = `Filters ${counted(edits.length, 'join')} of ${view.id} from the next insert on. The rows that it holds stay as they are.`;
  const warnings = notes.length === 0 ? [] : [...notes, 'Undo does not bring back matches that were lost meanwhile.'];
  return changeTo(
    view,
    { version, shown: version.text, notes, message, warnings },
    await objection(warehouse, view, version),
  );
}

/** The server has the last word: it must take the rewrite, and give it the columns that the view has now. */
async function objection(warehouse: Warehouse, view: LiveView, { query }: Version): Promise<string | null> {
  if (view.stored.includes(HIDDEN)) {
    return `ClickHouse hides a secret in the definition of ${view.id}, and sending it back would destroy the secret. Put the secret into the statement and run it yourself.`;
  }
  try {
    const [before, after] = await Promise.all(
      [view.query, query].map((each) => describeOutputs(warehouse, view, each)),
    );
    if (isDeepStrictEqual(before, after)) return null;
    return 'The rewrite would change the names or types of the view’s columns. Give each column an alias, and plan again.';
  } catch (error) {
    if (!isCodedError(error, 'WAREHOUSE_ERROR', 'WAREHOUSE_DENIED', 'BAD_REQUEST')) throw error;
    return `ClickHouse could not check the rewrite: ${error.message}`;
  }
}

export function planUndo(view: LiveView, earlier: string): Change {
  const version = versionOf(earlier);
  const shown = laidOutVersion(version.query);
  const { notes } = rewriteLive({ ...view, ...shown });
  const message = `Gives ${view.id} the SELECT that it had before, from the next insert on.`;
  const warnings = rewriteLive(view).notes.length > 0 ? ['Matches that the time bound has lost do not come back.'] : [];
  return changeTo(view, { version, shown: shown.text, notes, message, warnings }, null);
}

export function withReach(change: Change, { cluster }: Warehouse): Change {
  if (!change.statement) return change;
  const notes = oneNodeWarnings(
    cluster,
    'Unless its database is Replicated, run the same statement on each other node.',
  );
  return { ...change, plan: { ...change.plan, warnings: [...change.plan.warnings, ...notes] } };
}

export interface Result {
  /** Null when the view has not changed. */
  changed: LiveView | null;
  error: string | null;
}

/** A statement can take effect although its answer is lost, so the view is read back either way. */
export async function carryOut(warehouse: Warehouse, view: LiveView, statement: Sql): Promise<Result> {
  let error = 'ClickHouse accepted the statement, but the view still has its old SELECT.';
  try {
    await warehouse.command(statement, { purpose: 'action' });
  } catch (failure) {
    if (!isCodedError(failure)) throw failure;
    error = failure.message;
  }
  const now = await readLiveView(warehouse, view.ref);
  return now.stored === view.stored ? { changed: null, error } : { changed: now, error: null };
}
