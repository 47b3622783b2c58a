import { getConnection } from '@/lib/connections/connections';
import type { Connection } from '@/lib/connections/schema';
import { CodedError } from '@/lib/core/errors';
import { inWords } from '@/lib/core/words';
import { currentOutage } from '@/lib/store/outage';
import { store } from '@/lib/store/store';
import type { Standing } from './history/record';
import { copyOfMemory, loadTargetLags } from './memory-lock';
import { loadTables } from './memory-store';
import type { Findings, Profile, SeenTable } from './scan-memory';
import { loadScan, scanStateOf } from './scan-state';
import type { Health, ScanState } from './schema';
import { reportViews, type ViewReport } from './view-status';

export interface StoredView extends ViewReport {
  /** Set while the connection is not being scanned, when `status.health` is `unknown`. */
  lastKnownHealth: Health | null;
  healthSince: number;
  targetLagEdited: boolean;
}

/** A connection as its last good scan found it. */
export interface StoredViews {
  connection: Connection;
  scan: ScanState;
  /** Changes with all that a scan stores. Null before the first. */
  revision: string | null;
  views: ReadonlyMap<string, StoredView>;
  tables: ReadonlyMap<string, SeenTable>;
}

export async function loadViews(connectionId: string): Promise<StoredViews> {
  const connection = await getConnection(connectionId);
  const row = await loadScan(connectionId);
  const scan = scanStateOf(connection, row);
  if (!row?.readAt) return { connection, scan, revision: null, views: new Map(), tables: new Map() };
  const { rows, tables } = await loadSeen(connectionId, row.revision);
  const targetLags = await loadTargetLags(connectionId);
  const reports = reportViews({ views: rows, tables, targetLags, readAt: row.readAt });
  const views = new Map<string, StoredView>();
  for (const { profile, standing } of rows) {
    const report = reports.get(profile.id);
    if (!report) continue;
    const view = {
      lastKnownHealth: null,
      healthSince: standing.healthSince,
      targetLagEdited: targetLags.has(profile.id),
      ...report,
    };
    views.set(profile.id, scan.current ? view : asLastKnown(view, scan));
  }
  return { connection, scan, revision: row.revision, views, tables };
}

interface SeenRow {
  profile: Profile;
  findings: Findings;
  standing: Standing;
}

/** Rows are in the order of their ids, whichever way they come. */
async function loadSeen(
  connectionId: string,
  revision: string,
): Promise<{ rows: SeenRow[] } & Pick<StoredViews, 'tables'>> {
  const copy = copyOfMemory(connectionId, revision);
  const select = { profile: true, findings: true, standing: true };
  const rows = copy
    ? [...copy.views].flatMap(([id, { profile, findings }]) => {
        const standing = copy.standings.get(id);
        return standing ? { profile, findings, standing } : [];
      })
    : ((await store().seenView.findMany({ where: { connectionId }, select })) as unknown as SeenRow[]);
  rows.sort((a, b) => (a.profile.id < b.profile.id ? -1 : 1));
  return { rows, tables: copy?.tables ?? (await loadTables(connectionId)) };
}

const OUTAGES: Partial<Record<ScanState['status'], { cause: string; nextStep: string }>> = {
  overdue: { cause: 'Scans have stopped', nextStep: 'Scan now, and check that Viewkeeper is running.' },
  paused: { cause: 'Scans are paused', nextStep: 'Scan now, or resume the connection in Settings.' },
};

/** Nothing is known of a warehouse that is not being scanned, however it was last seen. */
function asLastKnown(view: StoredView, scan: ScanState): StoredView {
  const { health, reason, lagSeconds } = view.status;
  const seenAt = Date.parse(scan.lastSuccessAt ?? '');
  const age = inWords(Math.max(1, (Date.now() - seenAt) / 1000));
  const { cause, nextStep } = OUTAGES[scan.status] ?? {
    cause: 'The warehouse cannot be scanned',
    nextStep: scan.error?.message ?? null,
  };
  const detail = health === 'fresh' ? '.' : `. ${reason}`;
  return {
    ...view,
    lastKnownHealth: health,
    healthSince: seenAt,
    status: {
      ...view.status,
      health: 'unknown',
      reason: `${cause}; ${age} ago it was ${health}${detail}`,
      nextStep: currentOutage() ?? nextStep,
      lagSeconds: lagSeconds === 0 ? null : lagSeconds,
      running: false,
      nextRunAt: null,
    },
  };
}

export function viewNotFound(connectionId: string, viewId: string): CodedError {
  const message = `The last scan of "${connectionId}" found no view "${viewId}". An id is database.name, unquoted; a new view appears with the next scan.`;
  return new CodedError('NOT_FOUND', message);
}

export function pickView({ connection, views }: StoredViews, viewId: string): StoredView {
  const view = views.get(viewId);
  if (!view) throw viewNotFound(connection.id, viewId);
  return view;
}

/** For a caller that needs only to know that the view exists, and what it is. */
export async function requireView(connectionId: string, viewId: string): Promise<Profile> {
  const row = await store().seenView.findUnique({
    where: { connectionId_viewId: { connectionId, viewId } },
    select: { profile: true },
  });
  if (row) return row.profile as unknown as Profile;
  await getConnection(connectionId);
  throw viewNotFound(connectionId, viewId);
}
