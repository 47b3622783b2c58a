import { byConnection } from '@/lib/connections/by-connection';
import { listConnections } from '@/lib/connections/connections';
import { warehouseOf } from '@/lib/connections/pool';
import type { Connection } from '@/lib/connections/schema';
import { dropManagedTable, listTables } from '@/lib/engines/clickhouse/managed-tables';
import { store } from '@/lib/store/store';
import { killRefreshQueries, STAGING, stagingTable } from './own-table';

/** How long a claim is kept after its run has ended: a statement that was on its way may still make a table. */
const GRACE_MS = 60_000;
/** Between sweeps that no claim calls for. */
const ROUND_MS = 600_000;

/** Drops the staging tables of this installation's runs that have ended, whatever has become of their views. */
export async function sweepStaging(now = Date.now()): Promise<void> {
  const connections = await listConnections();
  // Nothing may be dropped outside a connection's own database, so a claim there can never be settled.
  const own = connections.map(({ id, ownDatabase }) => ({ connectionId: id, database: ownDatabase }));
  await store().stagingClaim.deleteMany({ where: { NOT: own } });
  const writable = connections.filter(({ allowWrites, paused }) => allowWrites && !paused);
  const outcomes = await Promise.allSettled(writable.map((connection) => sweep(connection, now)));
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
}

async function runningIds(connectionId: string): Promise<Set<string>> {
  const runs = await store().run.findMany({ where: { connectionId, status: 'running' }, select: { id: true } });
  return new Set(runs.map(({ id }) => id));
}

async function sweep(connection: Connection, now: number): Promise<void> {
  const { id: connectionId, ownDatabase: database } = connection;
  const rounds = byConnection<number>('staging-sweeps');
  const claims = await store().stagingClaim.findMany({ where: { connectionId, database } });
  const running = await runningIds(connectionId);
  const ended = claims.filter(({ runId }) => !running.has(runId));
  if (ended.length === 0 && now - (rounds.get(connectionId) ?? 0) < ROUND_MS) return;
  const views = await store().managedView.findMany({ where: { connectionId }, select: { key: true } });
  if (views.length + ended.length === 0) return;

  const warehouse = await warehouseOf(connection);
  const tables = await listTables(warehouse, { database, name: STAGING }, STAGING);
  // Read after the tables: a run is marked as running before it makes one, and never runs again once it has ended.
  const inUse = [...(await runningIds(connectionId))];
  // Another installation may share the database. Its views have other keys.
  for (const key of new Set([...views.map((view) => view.key), ...ended.map(({ viewKey }) => viewKey)])) {
    const isOf = (name: string, runId = ''): boolean =>
      name.startsWith(stagingTable({ key, table: { database } }, runId).name);
    for (const { name } of tables.filter(({ name }) => isOf(name) && !inUse.some((runId) => isOf(name, runId)))) {
      const claim = ended.find(({ runId }) => isOf(name, runId));
      if (claim) await killRefreshQueries(warehouse, key, claim.runId);
      await dropManagedTable(warehouse, { database, name }, { purpose: 'action' });
    }
  }
  rounds.set(connectionId, now);
  for (const { runId, sweptAt } of ended) {
    const where = { runId };
    if (sweptAt === null) await store().stagingClaim.updateMany({ where, data: { sweptAt: new Date(now) } });
    else if (now - sweptAt.getTime() >= GRACE_MS) await store().stagingClaim.deleteMany({ where });
  }
}
