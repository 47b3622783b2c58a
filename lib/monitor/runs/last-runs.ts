import { store, storeTable } from '@/lib/store/store';
import type { ViewSummary } from '../schema';

type LastRun = NonNullable<ViewSummary['lastRun']>;

interface Row {
  viewId: string;
  status: string;
  startedAt: Date;
  durationMs: number | bigint | null;
}

/**
 * The newest run that is not queued of each view that the last scan found, by view id. Raw SQL, which both databases
 * answer with one seek for each view; Prisma can only go through the whole history.
 */
export async function lastRuns(connectionId: string): Promise<Map<string, LastRun>> {
  const statement = `
    SELECT r."viewId", r.status, r."startedAt", r."durationMs"
    FROM ${storeTable('SeenView')} v JOIN ${storeTable('Run')} r ON r.id = (
      SELECT n.id FROM ${storeTable('Run')} n
      WHERE n."connectionId" = v."connectionId" AND n."viewId" = v."viewId" AND n.status <> 'queued'
      ORDER BY n."startedAt" DESC, n.id DESC LIMIT 1)
    WHERE v."connectionId" = $1`;
  const rows = await store().$queryRawUnsafe<Row[]>(statement, connectionId);
  return new Map(
    rows.map(({ viewId, status, startedAt, durationMs }) => [
      viewId,
      { status, startedAt: startedAt.toISOString(), durationMs: durationMs === null ? null : Number(durationMs) },
    ]),
  );
}
