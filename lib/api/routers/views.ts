import { changesBetween } from '@/lib/audit/changes';
import { auditEdit, noteAudit } from '@/lib/audit/trail';
import { getConnection } from '@/lib/connections/connections';
import { scanAndLintNow } from '@/lib/doctor/lint/scan';
import { acceptPartitions } from '@/lib/doctor/verifications/accept';
import { lagSeries } from '@/lib/monitor/history/load';
import { lineageOf } from '@/lib/monitor/lineage';
import { overviewOf } from '@/lib/monitor/overview';
import { listPartitions } from '@/lib/monitor/partitions/list';
import { loadScan, scanStateOf } from '@/lib/monitor/scan-state';
import type { ScanState } from '@/lib/monitor/schema';
import { loadViews, pickView } from '@/lib/monitor/stored-view';
import { setTargetLag } from '@/lib/monitor/view-edits';
import { summariser, viewDetail } from '@/lib/monitor/view-summary';
import { ownerOf, ownersOf } from '@/lib/owners/owners';
import { shownTo } from '@/lib/owners/people';
import { hiddenFrom } from '@/lib/restrictions/visible';
import { api } from '../implement';
import { paginate } from '../paginate';

async function scanState(connectionId: string): Promise<ScanState> {
  return scanStateOf(await getConnection(connectionId), await loadScan(connectionId));
}

export const viewsRouter = {
  scan: api.views.scan.handler(async ({ input }) => {
    await scanAndLintNow(input.connection);
    return scanState(input.connection);
  }),

  scanState: api.views.scanState.handler(({ input }) => scanState(input.connection)),

  list: api.views.list.handler(async ({ input, context }) => {
    const stored = await loadViews(input.connection);
    const { items, nextCursor } = paginate([...stored.views.values()], input, ({ status }) => status.id);
    const owners = await ownersOf(input.connection);
    const views = items
      .map(await summariser(stored))
      .map((view) => ({ owner: shownTo(context.actor, owners.get(view.id)), ...view }));
    return { views, scan: stored.scan, nextCursor };
  }),

  get: api.views.get.handler(async ({ input: { connection, id }, context }) => ({
    ...(await viewDetail(await loadViews(connection), id)),
    owner: shownTo(context.actor, await ownerOf(connection, id)),
  })),

  partitions: api.views.partitions.handler(async ({ input }) => {
    const all = await listPartitions(input.connection, input.id);
    // Padding puts ids that are numbers in their order.
    const { items, nextCursor } = paginate(
      all,
      input,
      ({ table, partitionId }) => `${table} ${partitionId.padStart(20, '0')}`,
    );
    return { partitions: items, nextCursor };
  }),

  lagHistory: api.views.lagHistory.handler(async ({ input }) => {
    const stored = await loadViews(input.connection);
    const { targetLagSeconds } = pickView(stored, input.id).status;
    return { ...(await lagSeries(stored.connection, input.id, input.rangeSeconds)), targetLagSeconds };
  }),

  setTargetLag: api.views.setTargetLag.handler(async ({ input }) => {
    const load = async (): Promise<unknown> => {
      const { targetLagSeconds } = pickView(await loadViews(input.connection), input.id).status;
      return { targetLagSeconds };
    };
    await auditEdit(load, () => setTargetLag(input.connection, input.id, input.targetLagSeconds));
    return viewDetail(await loadViews(input.connection), input.id);
  }),

  accept: api.views.accept.handler(async ({ input: { connection, id, ...choice }, context }) => {
    noteAudit({ reason: choice.reason });
    const { suspects, drifted } = await acceptPartitions(connection, id, { ...choice, by: context.actor.name });
    const accepted = suspects.length + drifted.length;
    const partitions = suspects.map(({ table, partitionId }) => `${table} ${partitionId}`).join(', ');
    noteAudit({ changes: changesBetween(null, { accepted, partitions, drifted: drifted.join(', ') || undefined }) });
    return { accepted };
  }),

  overview: api.views.overview.handler(async ({ input: { connection, rangeSeconds }, context }) =>
    overviewOf(connection, rangeSeconds, (await hiddenFrom(context.actor))?.viewsOn(connection)),
  ),

  lineage: api.views.lineage.handler(async ({ input: { connection, focus }, context }) => {
    const hidden = await hiddenFrom(context.actor);
    return lineageOf(
      connection,
      focus,
      hidden ? { charts: hidden.charts, views: hidden.viewsOn(connection) } : undefined,
    );
  }),
};
