import type { CatalogView } from '@/lib/catalog/view';
import { isCodedError } from '@/lib/core/errors';
import { DAY, HOUR } from '@/lib/core/time';
import { logNotice } from '@/lib/engines/clickhouse/logs/log-access';
import { readPushLog } from '@/lib/engines/clickhouse/logs/push-log';
import type { LoggedPushes } from '@/lib/engines/logs';
import type { Section, Snapshot } from '@/lib/engines/snapshot';
import type { Warehouse } from '@/lib/engines/warehouse';
import { tableId } from '@/lib/sql/table-ref';

/** The last outcomes of the inserts through an incremental view. */
export interface LastPush {
  lastSuccessAt: number | null;
  lastFailureAt: number | null;
  /** Of the last failure. */
  error: string | null;
  /** The id of the view that this error names. If it is another, this view only shared a failed insert with it. */
  blamed: string | null;
  /** The same for each node of a cluster. */
  nodes?: Record<string, Outcomes>;
  /** The nodes on which the last insert failed. It is not stored. */
  failingOn?: string[];
}

type Outcomes = Pick<LastPush, 'lastSuccessAt' | 'lastFailureAt' | 'error' | 'blamed'>;

/** The entries of `known` that `logged` has news for, brought up to date. */
export function advancePushes(
  known: ReadonlyMap<string, LastPush>,
  logged: readonly LoggedPushes[],
): Map<string, LastPush> {
  const advanced = new Map<string, LastPush>();
  for (const entry of logged) {
    const id = tableId(entry.view);
    const before = advanced.get(id) ?? known.get(id);
    const overall = advance(before, entry);
    const own = entry.node === undefined ? null : advance(before?.nodes?.[entry.node], entry);
    const next = overall ?? (own && before);
    if (!next) continue;
    const nodes = own && entry.node !== undefined ? { ...before?.nodes, [entry.node]: own } : before?.nodes;
    advanced.set(id, { ...next, ...(nodes && { nodes }) });
  }
  return advanced;
}

/** Null when the entry is no news. */
function advance(
  before: Outcomes | undefined,
  { lastSuccessAt, lastFailureAt, error, blamed }: LoggedPushes,
): Outcomes | null {
  const succeeded = (lastSuccessAt ?? 0) > (before?.lastSuccessAt ?? 0);
  const failed = (lastFailureAt ?? 0) > (before?.lastFailureAt ?? 0);
  if (!succeeded && !failed) return null;
  return {
    ...(before && !failed ? before : { lastFailureAt, error, blamed: blamed && tableId(blamed) }),
    lastSuccessAt: before && !succeeded ? before.lastSuccessAt : lastSuccessAt,
  };
}

/** From the last day of the log, for a scan that has no store. */
export async function readLastPushes(
  warehouse: Warehouse,
  { now, cluster }: Snapshot,
  views: readonly CatalogView[],
): Promise<Section<Map<string, LastPush>>> {
  if (!views.some(({ kind }) => kind === 'incremental')) return { ok: true, value: new Map() };
  const to = now + HOUR;
  try {
    const logged = await readPushLog(warehouse, { windows: [{ from: now - DAY, to }], detailFrom: to }, cluster);
    return { ok: true, value: advancePushes(new Map(), logged) };
  } catch (error) {
    if (!isCodedError(error)) throw error;
    return { ok: false, notice: logNotice('query_views_log', error, warehouse.username) };
  }
}
